import { isDeepStrictEqual } from 'node:util';
import { type ChangedFile, type FileVersion, textOf } from '../../../repo/change.ts';
import { isRegular } from '../../../repo/tree.ts';
import type { SettingsChange } from '../file-rules.ts';
import { INSTALL_FILE } from './toolchain/project.ts';
import { DESCRIBING, INSTALLING, MIXED_FILE, parseSettings, settingsIn } from './toolchain/settings-files.ts';

/** The base's version is always the one that runs: the package was installed from it. */
export function manifestChange({ path, before, after }: ChangedFile): SettingsChange {
  if (!MIXED_FILE.test(path)) return { alters: INSTALL_FILE.test(path) ? 'dependencies' : 'settings', forRuns: before };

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
