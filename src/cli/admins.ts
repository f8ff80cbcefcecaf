import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { addAdmin, listAdmins, provideOwner, removeAdmin } from '../admin/admins.ts';
import type { Role } from '../admin/roles.ts';
import type { App } from '../app/app.ts';
import { dataDirOf } from '../repo/repository.ts';
import { recordAudit } from '../store/audit.ts';
import { administer } from './administer.ts';
import type { CommonOptions } from './command.ts';
import { paragraph } from './layout.ts';
import { printResult } from './output.ts';

/** Makes the first owner if there is none. What a server prints ends in a log, so only a terminal gets the token. */
export async function firstToken(app: App): Promise<{ token?: string; file?: string }> {
  const token = await provideOwner(app);
  if (!token || process.stdout.isTTY) return { token };
  const file = join(dataDirOf(app.repo, app.settings), 'owner-token');
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  // An older file would keep its permissions.
  await rm(file, { force: true });
  await writeFile(file, `${token}\n`, { mode: 0o600, flag: 'wx' });
  return { file };
}

export async function runList(options: CommonOptions): Promise<void> {
  const admins = await administer(options, async (app, actor) => {
    await app.store.transaction((trx) => recordAudit(trx, { actor, action: 'list', subject: 'admins' }));
    return listAdmins(app);
  });
  const width = Math.max(...admins.map(({ name }) => name.length));
  printResult(options, { admins }, (look) => {
    const lines = admins.map(({ name, role, created_at }) => {
      const source = created_at ? `since ${created_at.slice(0, 10)}` : 'by CONTRIB_ADMIN_TOKEN';
      return `${look.bold(name.padEnd(width))}  ${role.padEnd('moderator'.length)}  ${look.dim(source)}`;
    });
    return lines.join('\n') || 'There is no admin yet. `sluice serve` makes the first owner.';
  });
}

export async function runAdd(name: string, options: CommonOptions & { role: Role }): Promise<void> {
  const admin = await administer(options, (app, actor) => addAdmin(app, { name, role: options.role }, actor));
  const text = `${admin.name} signs in to the console with this token, which is not shown again. Their role is ${admin.role}.`;
  printResult(options, admin, (look) => [look.bold(admin.token), ...paragraph(text, look)].join('\n'));
}

export async function runRemove(name: string, options: CommonOptions): Promise<void> {
  const admin = await administer(options, (app, actor) => removeAdmin(app, name, actor));
  printResult(options, admin, () => `${admin.name} is no longer an admin. Their token and sessions have stopped.`);
}
