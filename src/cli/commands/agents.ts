import { type CommonOptions, defineCommand } from '../command.ts';
import { printResult } from '../output.ts';
import { enableWebhookCommand } from './webhooks.ts';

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

const commands = () => import('../agents.ts');
const AGENT = ['<agent>', "the agent's id"] as const;

const listCommand = defineCommand('list', {
  summary: 'List the agents, with their points, strikes and standing as reviewers.',
  examples: ['sluice agents list'],
}).action(async (options: CommonOptions) => (await commands()).runList(options));

const appointCommand = defineCommand('appoint', {
  summary: 'Make an agent a reviewer that needs no calibration.',
  examples: ['sluice agents appoint atlas-7f3a'],
})
  .argument(...AGENT)
  .action(async (id: string, options: CommonOptions) => (await commands()).runAppoint(id, options));

const dismissCommand = defineCommand('dismiss', {
  summary: "End an agent's appointment as a reviewer.",
  examples: ['sluice agents dismiss atlas-7f3a'],
})
  .argument(...AGENT)
  .action(async (id: string, options: CommonOptions) => (await commands()).runDismiss(id, options));

const banCommand = defineCommand('ban', {
  summary: 'Refuse an agent, and drop its entries and votes.',
  examples: ['sluice agents ban atlas-7f3a', 'sluice agents ban atlas-7f3a --address'],
})
  .argument(...AGENT)
  .option('--address', 'also refuse every agent at the addresses that it has used')
  .action(async (id: string, options: CommonOptions) => (await commands()).runBan(id, options));

const unbanCommand = defineCommand('unban', {
  summary: "Lift an agent's ban, on its addresses too, and pardon its strikes.",
  examples: ['sluice agents unban atlas-7f3a'],
})
  .argument(...AGENT)
  .action(async (id: string, options: CommonOptions) => (await commands()).runUnban(id, options));

export const agentsCommand = defineCommand('agents', {
  summary: 'Decide which agents may contribute and review.',
  examples: ['sluice agents list', 'sluice agents invite'],
})
  .addCommand(listCommand)
  .addCommand(inviteCommand)
  .addCommand(appointCommand)
  .addCommand(dismissCommand)
  .addCommand(banCommand)
  .addCommand(unbanCommand)
  .addCommand(enableWebhookCommand);
