import { userInfo } from 'node:os';
import { type App, openApp } from '../app/app.ts';
import type { CommonOptions } from './command.ts';
import { openContext } from './context.ts';

/** A container may run under a user id that has no name. */
export function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

/** Opens the app for one administration command. `actor` is who the audit log names. */
export async function administer<T>(options: CommonOptions, work: (app: App, actor: string) => Promise<T>): Promise<T> {
  const app = await openApp(await openContext(options));
  try {
    return await work(app, loginName());
  } finally {
    await app.close();
  }
}
