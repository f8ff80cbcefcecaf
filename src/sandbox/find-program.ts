import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { SYSTEM_PATH } from './sandbox.ts';

export function findProgram(
  name: string,
  path = `${process.env.PATH ?? ''}${delimiter}${SYSTEM_PATH}`,
): string | undefined {
  const folders = path.split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
