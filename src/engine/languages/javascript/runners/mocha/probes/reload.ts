import { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';

const { cache } = createRequire(__filename);

const isProjects = (path: string) => path.startsWith('/src/') && !path.includes('/node_modules/');

/** Gives each of the project's ES modules a new address for each run, which is the only way to load one again. */
const HOOKS = `
let run;
const found = new Map();
export const initialize = (shared) => { run = shared; };
export async function resolve(specifier, context, next) {
  const key = [specifier, context.parentURL?.replace(/\\?run=\\d+$/, '')].join();
  if (!found.has(key)) found.set(key, await next(specifier, context));
  const { url, ...rest } = found.get(key);
  const isProjects = url.startsWith('file:///src/') && !url.includes('/node_modules/') && !url.includes('?');
  return { ...rest, url: isProjects ? url + '?run=' + Atomics.load(run, 0) : url, shortCircuit: true };
}`;

/** Loads test files afresh, with all of the project that they load. What was loaded before the first run stays. */
export function reloader() {
  const kept = new Set(Object.keys(cache));
  const run = new Int32Array(new SharedArrayBuffer(4));
  const ways = new Map<string, (file: string) => unknown>();
  const requiring = (file: string) => createRequire(file)(file);
  const importing = (file: string) => import(pathToFileURL(file).href);
  register(`data:text/javascript,${encodeURIComponent(HOOKS)}`, { data: run });

  return {
    forget(): void {
      Atomics.add(run, 0, 1);
      for (const path of Object.keys(cache)) if (isProjects(path) && !kept.has(path)) delete cache[path];
    },
    /** Only a first failure is put down to the way of loading: a later one is the mutant's doing. */
    async load(file: string): Promise<void> {
      const way = ways.get(file);
      if (way) return void (await way(file));
      await importing(file).catch(() => requiring(file));
      // `require` is the quicker, where the file has turned out to be CommonJS.
      ways.set(file, file in cache ? requiring : importing);
    },
  };
}
