import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { askRuntime, missingRuntime } from '../../../sandbox/ask-runtime.ts';
import { imageOfRuns } from '../../../sandbox/container/image.ts';
import { type Runtime, SYSTEM_FOLDER } from '../../../sandbox/node-runtime.ts';
import { type Mount, SYSTEM_PATH } from '../../../sandbox/sandbox.ts';

export interface Interpreter extends Runtime {
  version: string;
  program: string;
  hasPytest: boolean;
  /** The modules of the standard library. */
  modules: ReadonlySet<string>;
}

const CANDIDATES = ['python3', '/usr/bin/python3'];

// It describes the interpreter behind any shim or virtual environment. The imports map the libraries that runs will need.
const DESCRIBE = `
import json, os, site, sys, sysconfig
assert sys.version_info >= (3, 9)
for name in "_ssl _hashlib _sqlite3 _ctypes zlib _bz2 _lzma _uuid _decimal pyexpat readline".split():
    try: __import__(name)
    except ImportError: pass
library = os.path.dirname(os.__file__)
packages = [each for each in site.getsitepackages([sys.base_prefix]) if os.path.isdir(each)]
print(json.dumps({
    "version": "%d.%d.%d" % sys.version_info[:3],
    "program": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "folders": [library, *packages, sysconfig.get_path("include"), *(each for each in sys.path if "lib-dynload" in each)],
    "libraries": sorted({line.split(None, 5)[5].strip() for line in open("/proc/self/maps") if ".so" in line}),
    "hasPytest": any(os.path.isdir(each + "/pytest") for each in packages),
    "modules": list(getattr(sys, "stdlib_module_names", None) or [*sys.builtin_module_names, *(
        name.split(".")[0] for each in sys.path if os.path.isdir(each) for name in os.listdir(each))]),
}))`;

const strings = z.array(z.string());
const descriptionSchema = z.object({
  version: z.string(),
  program: z.string(),
  folders: strings,
  libraries: strings,
  hasPytest: z.boolean(),
  modules: strings,
});

/** A library is asked for by the name of one of the links beside it. */
function withLinks(library: string): Mount[] {
  const folder = dirname(library);
  const links = readdirSync(folder, { withFileTypes: true })
    .map((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : ''))
    .filter((path) => existsSync(path) && realpathSync(path) === library);
  return [{ source: library, target: library }, ...links.map((target) => ({ link: basename(library), target }))];
}

/** Outside the system's folders it is shown part by part, since its prefix may be a home. */
function mountsFor({ program, folders, libraries }: z.infer<typeof descriptionSchema>): Mount[] {
  if (SYSTEM_FOLDER.test(program) || imageOfRuns()) return [];
  const isInside = (path: string) => SYSTEM_FOLDER.test(path) || folders.some((each) => path.startsWith(`${each}/`));
  const isWanted = (path: string) => existsSync(path) && !isInside(path);
  const names = ['python3', 'python'].filter((name) => name !== basename(program));
  return [
    ...[program, ...new Set(folders.filter(isWanted))].map((source) => ({ source, target: source })),
    ...libraries.filter(isWanted).flatMap(withLinks),
    ...names.map((name) => ({ link: basename(program), target: join(dirname(program), name) })),
  ];
}

export function describeInterpreter(candidate: string): Interpreter | undefined {
  const answer = askRuntime(candidate, ['-I', '-S', '-c', DESCRIBE]);
  if (answer === undefined) return undefined;
  const description = descriptionSchema.parse(JSON.parse(answer));
  const { version, program, hasPytest, modules } = description;
  return {
    id: `python ${version} ${program}`,
    mounts: mountsFor(description),
    path: [...new Set([dirname(program), ...SYSTEM_PATH.split(':')])].join(':'),
    version,
    program,
    hasPytest,
    modules: new Set(modules),
  };
}

let search: { found?: Interpreter } | undefined;

/** The `python3` on PATH, or else the system's. */
export function findInterpreter(): Interpreter | undefined {
  search ??= {
    found: CANDIDATES.reduce<Interpreter | undefined>((found, each) => found ?? describeInterpreter(each), undefined),
  };
  return search.found;
}

export function interpreter(): Interpreter {
  const found = findInterpreter();
  if (found) return found;
  throw missingRuntime('has no python3 of version 3.9 or later on its PATH', 'python3 python3-venv python3-pytest');
}
