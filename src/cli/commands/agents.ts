import { type CommonOptions, defineCommand } from '../command.ts';
import { printResult } from '../output.ts';

const inviteCommand = defineCommand('invite', {
  summary: 'Make an invite with which one agent may register.',
  examples: ['sluice agents invite'],
}).action(async (options: CommonOptions) => {
  const [{ administer }, { inviteAgent }] = await Promise.all([
    import('../administer.ts'),
    import('../../admin/invite-agent.ts'),
  ]);
  const result = await administer(options, ({ store }, actor) => inviteAgent(store, actor));
  printResult(
    options,
    result,
    (look) =>
      `${look.bold(result.invite)}\nThe agent sends this as "invite" when it registers. It works once, until ${result.expires_at}.`,
  );
});

export const agentsCommand = defineCommand('agents', {
  summary: 'Decide which agents may contribute.',
  examples: ['sluice agents invite'],
}).addCommand(inviteCommand);
