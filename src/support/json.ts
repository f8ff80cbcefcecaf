/** In JSON, YAML and XML. */
export const MAX_NESTING = 64;

export const TOO_DEEP = `is nested deeper than the limit of ${MAX_NESTING}`;

/** Asked before parsing, since deep JSON takes many times its size in memory, and overflows whatever walks it. */
export function isTooDeep(json: string, maxNesting = MAX_NESTING): boolean {
  if (!/^\s*[[{]/.test(json)) return false;
  let depth = 0;
  let quoted = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '"') quoted = !quoted;
    else if (quoted) index += character === '\\' ? 1 : 0;
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > maxNesting) return true;
  }
  return false;
}

/** Undefined for a text that is not JSON, or is nested too deeply. */
export function parseJson(text: string, maxNesting = MAX_NESTING): unknown {
  try {
    return isTooDeep(text, maxNesting) ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A copy of a JSON value with every string changed, except the keys. */
export function mapStrings<T>(value: T, change: (text: string, key: string) => string): T {
  return JSON.parse(JSON.stringify(value), (key, each) => (typeof each === 'string' ? change(each, key) : each));
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
