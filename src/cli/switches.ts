import { SWITCH_EFFECTS, SWITCH_NAMES, SWITCHES, type SwitchName } from '../admin/switch-names.ts';
import { setSwitch, storedPosition } from '../admin/switches.ts';
import { hasKey } from '../store/keys.ts';
import type { Store } from '../store/store.ts';
import { oneLine } from '../support/text.ts';
import { administer } from './administer.ts';
import type { CommonOptions } from './command.ts';
import { type Look, printResult } from './output.ts';

/** The shell's variables may not be the server's, so only what the database holds is stated. */
function describe(look: Look, name: SwitchName, position: 'on' | 'off' | null): string {
  if (!position) return `${name} has not been turned, so it follows the server's ${SWITCHES[name]}.`;
  const caveat = position === 'on' ? ` It stays off in a server that was started with ${SWITCHES[name]}=false.` : '';
  return `${name} is ${look.bold(position)}. ${SWITCH_EFFECTS[name][position]}${look.dim(caveat)}`;
}

/** A switch that is turned in another database than the server's does nothing. */
async function warnIfUnserved(store: Store): Promise<void> {
  if (await hasKey(store, 'addresses')) return;
  const warning = `No server has used the database ${store.location} yet. If one is running, give this command its DATABASE_URL and CONTRIB_DATA_DIR.`;
  process.stderr.write(`${oneLine(warning)}\n`);
}

export async function showSwitches(only: SwitchName | undefined, options: CommonOptions): Promise<void> {
  const switches = await administer(options, async ({ store }) => {
    await warnIfUnserved(store);
    const read = async (name: SwitchName) => ({ switch: name, position: await storedPosition(store, name) });
    return Promise.all((only ? [only] : SWITCH_NAMES).map(read));
  });
  printResult(options, { switches }, (look) =>
    switches.map((each) => describe(look, each.switch, each.position)).join('\n'),
  );
}

export async function turnSwitch(name: SwitchName, position: 'on' | 'off', options: CommonOptions): Promise<void> {
  await administer(options, async (app, actor) => {
    await setSwitch(app, { name, position, actor });
    await warnIfUnserved(app.store);
  });
  printResult(options, { switch: name, position }, (look) => describe(look, name, position));
}
