import { Argument } from 'commander';
import { SWITCH_EFFECTS, SWITCHES, type SwitchName } from '../../admin/switch-names.ts';
import { type CommonOptions, defineCommand } from '../command.ts';
import { printResult } from '../output.ts';

export const switchCommand = defineCommand('switch', {
  summary: 'Turn contributions, the runner or automatic promotion on or off, with no restart.',
  examples: ['sluice switch runner off'],
})
  .addArgument(new Argument('<name>', 'the switch').choices(Object.keys(SWITCHES)))
  .addArgument(new Argument('<position>', 'where to set it').choices(['on', 'off']))
  .action(async (name: SwitchName, position: 'on' | 'off', options: CommonOptions) => {
    const [{ administer }, { setSwitch }] = await Promise.all([
      import('../administer.ts'),
      import('../../admin/switches.ts'),
    ]);
    await administer(options, (app, actor) => setSwitch(app, { name, position, actor }));
    const caveat = position === 'on' ? `\nIt stays off in a server that was started with ${SWITCHES[name]}=false.` : '';
    printResult(
      options,
      { switch: name, position },
      (look) => `${name} is ${look.bold(position)}. ${SWITCH_EFFECTS[name][position]}${look.dim(caveat)}`,
    );
  });
