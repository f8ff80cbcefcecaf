import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ChangedFile, type FileVersion, textOf } from '../../../repo/change.ts';
import { isRegular } from '../../../repo/tree.ts';
import type { SettingsChange } from '../file-rules.ts';
import { INSTALL_FILE } from './toolchain/project.ts';
import { isTable, parseSettings, type Table } from './toolchain/settings-files.ts';

/** These say what the package is. No run reads them. */
const DESCRIBING =
  /^(metadata\.|(project|tool\.poetry)\.(name|version|description|readme|license|license-files|authors|maintainers|keywords|classifiers|urls|homepage|repository|documentation|scripts|gui-scripts|requires-python)(\.|$)|options\.python_requires$)/;

const INSTALLING =
  /^(project|build-system|dependency-groups|options|tool\.(poetry|uv|pdm|flit|setuptools\w*|hatch\.(build|version)))\.|\.(deps|extras|dependencies|dependency_groups)$/;

function settingsIn(table: Table, prefix = ''): [name: string, value: unknown][] {
  return Object.entries(table).flatMap(([name, value]) =>
    isTable(value) ? settingsIn(value, `${prefix}${name}.`) : [[prefix + name, value]],
  );
}

/** The base's version is always the one that runs: the package was installed from it. */
export function manifestChange({ path, before, after }: ChangedFile): SettingsChange {
  if (!/^(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(posix.basename(path)))
    return { alters: INSTALL_FILE.test(path) ? 'dependencies' : 'settings', forRuns: before };

  const read = (version: FileVersion | undefined) =>
    version ? isRegular(version) && parseSettings(path, textOf(version)) : {};
  const [old, changed] = [read(before) || {}, read(after)];
  if (!changed) return { alters: 'scripts', forRuns: before };
  const [was, is] = [new Map(settingsIn(old)), new Map(settingsIn(changed))];
  const altered = [...was.keys(), ...is.keys()].filter(
    (name) => !DESCRIBING.test(name) && !isDeepStrictEqual(was.get(name), is.get(name)),
  );
  if (altered.some((name) => INSTALLING.test(name))) return { alters: 'dependencies', forRuns: before };
  return { alters: altered.length > 0 ? 'settings' : 'nothing', forRuns: before };
}
