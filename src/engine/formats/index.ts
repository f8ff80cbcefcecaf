/** Files that hold content and not code, by their names. */
const FORMATS = {
  css: /\.css$/i,
  html: /\.html?$/i,
  json: /\.(json[c5l]?|ndjson|geojson|webmanifest|arb)$/i,
  yaml: /\.ya?ml$/i,
  markdown: /\.(md|markdown)$|(^|\/)llms(-full)?\.txt$/i,
  gettext: /\.pot?$/i,
};

export type Format = keyof typeof FORMATS;

export function formatOf(path: string): Format | undefined {
  return (Object.keys(FORMATS) as Format[]).find((format) => FORMATS[format].test(path));
}
