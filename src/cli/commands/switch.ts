import { Argument } from 'commander';
import { SWITCH_NAMES, type SwitchName } from '../../admin/switch-names.ts';
import { type CommonOptions, defineCommand } from '../command.ts';

export const switchCommand = defineCommand('switch', {
  summary: 'Turn contributions, the runner or automatic promotion on or off, with no restart.',
  examples: ['sluice switch', 'sluice switch runner off'],
})
  .addArgument(new Argument('[name]', 'the switch').choices(SWITCH_NAMES))
  .addArgument(new Argument('[position]', 'where to set it; without this, it is shown').choices(['on', 'off']))
  .action(async (name: SwitchName | undefined, position: 'on' | 'off' | undefined, options: CommonOptions) => {
    const { showSwitches, turnSwitch } = await import('../switches.ts');
    await (name && position ? turnSwitch(name, position, options) : showSwitches(name, options));
  });
