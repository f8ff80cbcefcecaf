import type { Expression } from 'kysely';
import { recordAudit } from '../store/audit.ts';
import { prepared } from '../store/prepared.ts';
import type { Store } from '../store/store.ts';
import { SluiceError } from '../support/errors.ts';
import type { Deployment } from './deployment.ts';
import { SWITCHES, type SwitchName } from './switch-names.ts';

const positionOf = prepared((db, name: Expression<string>) =>
  db.selectFrom('switches').select('position').where('name', '=', name),
);

/** Read from the database each time, so that every process follows a change at once. */
export async function isOn({ store, settings }: Deployment, name: SwitchName): Promise<boolean> {
  const setting = settings[SWITCHES[name]];
  if (setting === false) return false;
  const stored = await storedPosition(store, name);
  return stored ? stored === 'on' : setting === true;
}

/** Null for a switch that nobody has turned, which each process takes from its own variable. */
export const storedPosition = async (store: Store, name: SwitchName) =>
  (await positionOf(store.db, name))?.position ?? null;

export async function setSwitch(
  { store, settings }: Deployment,
  { name, position, actor }: { name: SwitchName; position: 'on' | 'off'; actor: string },
): Promise<void> {
  const variable = SWITCHES[name];
  if (position === 'on' && settings[variable] === false) {
    throw new SluiceError(`${variable} is false, which keeps this switch off.`, {
      mend: 'Unset it, here and for the server.',
      origin: 'policy',
    });
  }
  await store.transaction(async (trx) => {
    const changed = await trx.db
      .insertInto('switches')
      .values({ name, position })
      .onConflict((conflict) =>
        conflict.column('name').doUpdateSet({ position }).where('switches.position', '!=', position),
      )
      .returning('name')
      .executeTakeFirst();
    if (changed) await recordAudit(trx, { actor, action: 'switch', subject: name, details: { position } });
  });
}
