import { Argument } from 'commander';
import { SWITCH_EFFECTS, SWITCH_NAMES, SWITCHES, type SwitchName } from '../../admin/switch-names.ts';
import { type CommonOptions, defineCommand } from '../command.ts';
import { printResult } from '../output.ts';

type Position = 'on' | 'off';

const load = () => Promise.all([import('../administer.ts'), import('../../admin/switches.ts')]);

async function show(name: SwitchName | undefined, options: CommonOptions): Promise<void> {
  const [{ administer }, { readSwitches }] = await load();
  const switches = (await administer(options, readSwitches)).switches.filter((each) => !name || each.switch === name);
  printResult(options, { switches }, (look) => {
    const lines = switches.map(({ switch: name, position, held_off_by }) => {
      const cause = held_off_by ? `, since ${held_off_by} is false` : '';
      return `${name} is ${look.bold(position)}${cause}. ${SWITCH_EFFECTS[name][position]}`;
    });
    return [...lines, look.dim("This reads your shell's variables; the console shows the server's.")].join('\n');
  });
}

async function flip(name: SwitchName, position: Position, options: CommonOptions): Promise<void> {
  const [{ administer }, { setSwitch }] = await load();
  await administer(options, (app, actor) => setSwitch(app, { name, position, actor }));
  const caveat = position === 'on' ? `\nIt stays off in a server that was started with ${SWITCHES[name]}=false.` : '';
  printResult(
    options,
    { switch: name, position },
    (look) => `${name} is ${look.bold(position)}. ${SWITCH_EFFECTS[name][position]}${look.dim(caveat)}`,
  );
}

export const switchCommand = defineCommand('switch', {
  summary: 'Turn contributions, the runner or automatic promotion on or off, with no restart.',
  examples: ['sluice switch', 'sluice switch runner off'],
})
  .addArgument(new Argument('[name]', 'the switch').choices(SWITCH_NAMES))
  .addArgument(new Argument('[position]', 'where to set it; without this, it is shown').choices(['on', 'off']))
  .action((name: SwitchName | undefined, position: Position | undefined, options: CommonOptions) =>
    name && position ? flip(name, position, options) : show(name, options),
  );
