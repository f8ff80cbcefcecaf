import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Node, parseSync } from 'oxc-parser';
import { parse } from '../parse.ts';
import { closest, isFunction } from '../tree.ts';
import type { Opener } from './calls.ts';

/** A CommonJS module gives its exports whole, and an ES module a way to read each. */
type Exports = { whole: unknown } | { getters: [string, () => unknown][] };

interface Copy {
  sluiceLoad(): Exports | Promise<Exports>;
  default?: Copy;
}

const EXPORT = /\bexport\s+(default\b)?/;

/** What cannot stand inside a function, or has no need to. */
const staysOutside = (node: Node): boolean =>
  /^(Import|ExportAll|TSImportEquals)Declaration$/.test(node.type) ||
  ('source' in node && !!node.source) ||
  ('exportKind' in node && node.exportKind === 'type') ||
  ('declare' in node && !!node.declare);

/** The same module, whose own code is in a function `sluiceLoad`. A runner then compiles it once for any number of loads. */
function asFunction(path: string, source: string): string {
  const text = source.replace(/^#!/, '//');
  const parsed = parse({ path, text });
  if (parsed.status === 'invalid') throw new Error(parsed.message);
  const { program, nodes } = parsed.file;
  if (!program.body.some(({ type }) => /^(Import|Export)/.test(type))) {
    return `exports.sluiceLoad = function () {
var own = Object.create(module, { exports: { value: {}, writable: true } });
(function (module, exports) {${text}\n}).call(own.exports, own, own.exports);
return { whole: own.exports }; };`;
  }

  const { staticExports } = parseSync(path, text, { lang: parsed.file.isTypeScript ? undefined : 'jsx' }).module;
  const getters = staticExports.flatMap(({ start, entries }) => {
    const statement = program.body.find(({ end }) => end > start);
    return (statement && staysOutside(statement) ? [] : entries).map(({ exportName, localName }) => {
      const [name, local] = [JSON.stringify(exportName.name ?? 'default'), localName.name ?? '_default'];
      // An exported name may be a type's.
      return `...(typeof ${local} === 'undefined' ? [] : [[${name}, () => ${local}]])`;
    });
  });
  const [outside, inside] = [[] as string[], [] as string[]];
  let end = 0;
  for (const statement of program.body) {
    const own = text.slice(end, statement.end);
    // Comments before it may hold the word.
    const [before, code] = [own.slice(0, statement.start - end), own.slice(statement.start - end)];
    end = statement.end;
    if (staysOutside(statement)) outside.push(own);
    else if (!statement.type.startsWith('Export')) inside.push(own);
    else if ('declaration' in statement && statement.declaration) {
      const isNamed =
        statement.type !== 'ExportDefaultDeclaration' ||
        (/Declaration$|Declare/.test(statement.declaration.type) &&
          'id' in statement.declaration &&
          !!statement.declaration.id);
      inside.push(before + code.replace(EXPORT, isNamed ? '' : 'const _default ='));
    }
  }
  const awaits = nodes.some(
    (node) => (node.type === 'AwaitExpression' || ('await' in node && node.await)) && !closest(node, isFunction),
  );
  return `${outside.join(';')}
export ${awaits ? 'async ' : ''}function sluiceLoad() {${inside.join(';')}
return { getters: [${[...new Set(getters)]}] }; }`;
}

/** Has a runner load the text from a new file beside the original, which no cache of its own can know. */
export const openThrough =
  (load: (path: string) => unknown): Opener =>
  async (path, text) => {
    const copy = join(dirname(path), `sluice-${basename(path)}`);
    writeFileSync(copy, `// @ts-nocheck\n${asFunction(path, text)}\n`);
    const loaded = (await load(copy)) as Copy;
    // `import` gives a CommonJS module's exports as its default.
    const { sluiceLoad, ...passedOn } = loaded.default?.sluiceLoad ? loaded.default : loaded;
    return async () => {
      const own = await sluiceLoad();
      if ('whole' in own) return { exported: own.whole };
      const live = own.getters.map(([name, get]) => [name, { get, enumerable: true }]);
      return { exported: Object.defineProperties({ ...passedOn }, Object.fromEntries(live)) };
    };
  };

/** A compiler may have hooked into either way of loading. */
export const openInNode: Opener = openThrough((path) =>
  import(pathToFileURL(path).href).catch(() => createRequire(path)(path)),
);
