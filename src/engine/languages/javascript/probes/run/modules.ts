import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import type { Opener } from '../host/calls.ts';
import { resolveFrom } from './resolve.ts';
import { toCommonJs } from './to-common-js.ts';

interface Module {
  exports: unknown;
  /** Settles once a file that awaits at its top level has run. */
  done?: unknown;
}

type Factory = (...values: unknown[]) => unknown;

const SOURCE = /\.([cm]?[jt]s|[jt]sx)$/;
const PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname', 'sluiceImportMeta'];

/**
 * Loads the subject and the project's other files as one module system, as test runners do: TypeScript and JSX
 * are compiled, and `import` and `require` mix freely. Installed packages are left to Node.
 */
export const openModules: Opener = async (subjectPath, subjectText) => {
  const loaded = new Map<string, Module>();
  const factories = new Map<string, Factory>();
  const resolved = new Map<string, string | undefined>();

  function compile(path: string): Factory {
    const text = path === subjectPath ? subjectText : new TextDecoder().decode(readFileSync(path));
    const code = toCommonJs(path, text.replace(/^#!/, '//'));
    // The inner function lets a module declare `require` or `__dirname` for itself.
    const wrapped = (kind: string) =>
      compileFunction(`return (${kind} function () {${code}\n}).call(this)`, PARAMETERS, { filename: path }) as Factory;
    try {
      return wrapped('');
    } catch (error) {
      if (!/\bawait\b/.test(code)) throw error;
      return wrapped('async');
    }
  }

  function requireFrom(importer: string): NodeJS.Require {
    const native = createRequire(importer);
    const required = (specifier: string): unknown => {
      const key = `${importer}\0${specifier}`;
      if (!resolved.has(key)) resolved.set(key, resolveFrom(importer, specifier));
      const path = resolved.get(key);
      if (!path || path.includes('/node_modules/') || /\.(json|node)$/.test(path))
        return interoperable(native(path ?? specifier));
      // Styles and images, which runners replace too.
      return SOURCE.test(path) && !path.endsWith('.d.ts') ? load(path).exports : {};
    };
    return Object.assign(required, native) as NodeJS.Require;
  }

  function load(path: string): Module {
    const known = loaded.get(path);
    if (known) return known;
    const module: Module = { exports: {} };
    loaded.set(path, module);
    const factory = factories.get(path) ?? compile(path);
    factories.set(path, factory);
    const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path), env: {} };
    try {
      module.done = factory.call(module.exports, module.exports, requireFrom(path), module, path, dirname(path), meta);
    } catch (error) {
      loaded.delete(path);
      throw error;
    }
    return module;
  }

  return async () => {
    loaded.delete(subjectPath);
    const module = load(subjectPath);
    await module.done;
    return { exported: module.exports };
  };
};

/** Lets compiled `import x from` find the default export of a real ES module. */
function interoperable(exported: unknown): unknown {
  const isNamespace =
    typeof exported === 'object' && exported !== null && Reflect.get(exported, Symbol.toStringTag) === 'Module';
  return isNamespace && !('__esModule' in exported) ? { ...exported, __esModule: true } : exported;
}
