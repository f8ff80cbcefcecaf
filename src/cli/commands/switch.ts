import { Argument } from 'commander';
import { SWITCHES, type SwitchName } from '../../admin/switch-names.ts';
import { type CommonOptions, defineCommand } from '../command.ts';
import { printResult } from '../output.ts';

const EFFECTS: Record<SwitchName, { on: string; off: string }> = {
  enabled: { on: 'Agents may contribute.', off: "Agents' routes answer contrib_disabled." },
  runner: { on: 'Candidates are judged.', off: 'Candidates wait in quarantine; runs under way finish.' },
  'auto-promote': {
    on: 'Without a beta stage, every promotion still needs your approval.',
    off: 'Every promotion needs your approval.',
  },
};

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
      (look) => `${name} is ${look.bold(position)}. ${EFFECTS[name][position]}${look.dim(caveat)}`,
    );
  });
