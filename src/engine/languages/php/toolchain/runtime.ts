import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { askRuntime, missingRuntime } from '../../../../sandbox/ask-runtime.ts';
import { imageOfRuns } from '../../../../sandbox/container/image.ts';
import { findProgram } from '../../../../sandbox/find-program.ts';
import type { Runtime } from '../../../../sandbox/node-runtime.ts';
import { type Mount, PROBES_PATH } from '../../../../sandbox/sandbox.ts';

const BIN_PATH = `${PROBES_PATH}/php-bin`;

/** Runs see these anyway. The system's `etc` folders are hidden from them. */
const VISIBLE = /^\/(usr\/(?!(local\/)?etc\/)|bin\/|lib\/|lib64\/)/;

const DESCRIBE = `echo "\\n", json_encode([
  'version' => PHP_VERSION, 'binary' => PHP_BINARY, 'extensions' => get_loaded_extensions(),
  'ini' => (string) php_ini_loaded_file(), 'scanned' => (string) php_ini_scanned_files(),
  'maps' => (string) @file_get_contents('/proc/self/maps'),
]);`;

const descriptionSchema = z.object({
  version: z.string(),
  binary: z.string(),
  extensions: z.array(z.string()),
  ini: z.string(),
  scanned: z.string(),
  maps: z.string(),
});

export interface PhpRuntime extends Runtime {
  version: string;
  /** Where it reads further settings from. */
  settingsFolders: string[];
}

const onPath = (name: string) => findProgram(name, process.env.PATH ?? '');

function describePhp(): PhpRuntime | undefined {
  const isInImage = imageOfRuns() !== undefined;
  const program = isInImage ? 'php' : onPath('php');
  const line = program && /^\{"version".*/m.exec(askRuntime(program, ['-r', DESCRIBE]) ?? '')?.[0];
  if (!line) return undefined;
  const { version, binary, extensions, ini, scanned, maps } = descriptionSchema.parse(JSON.parse(line));
  const settings = scanned.split(/,?\n/).filter(Boolean);
  const settingsFolders = [...new Set(settings.map(dirname))];
  const runtime = { id: `php ${version} ${extensions}`, version, settingsFolders };
  if (isInImage) return { ...runtime, mounts: [], path: dirname(binary) };

  const libraries = maps.match(/\/\S+\.so[.\d]*$/gm) ?? [];
  // Only the settings of the command line: those of a web server, beside them, often hold passwords.
  const shown = [binary, ini, ...settingsFolders, ...settings.map((file) => dirname(realpathSync(file))), ...libraries];
  const mounts: Mount[] = [...new Set(shown)]
    .filter((path) => path && !VISIBLE.test(path))
    .map((source) => ({ source, target: source }));
  mounts.push({ link: binary, target: `${BIN_PATH}/php` });
  for (const name of ['composer', 'phpunit']) {
    const [found, target] = [onPath(name), `${BIN_PATH}/${name}`];
    const source = found && realpathSync(found);
    if (source) mounts.push(VISIBLE.test(source) ? { link: source, target } : { source, target });
  }
  return { ...runtime, mounts, path: BIN_PATH };
}

let known: { runtime?: PhpRuntime } | undefined;

/** The `php` on the owner's PATH, with its extensions, and the `composer` and `phpunit` beside it. */
export function phpRuntime(): PhpRuntime | undefined {
  known ??= { runtime: describePhp() };
  return known.runtime;
}

export function requirePhp(): PhpRuntime {
  const runtime = phpRuntime();
  if (runtime && Number.parseInt(runtime.version, 10) >= 8) return runtime;
  const found = runtime ? `PHP ${runtime.version}` : 'no php on its PATH';
  throw missingRuntime(`has ${found}, and PHP files need PHP 8`, 'php-cli php-mbstring php-xml composer phpunit');
}
