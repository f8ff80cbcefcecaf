import { type CommonOptions, defineCommand } from '../command.ts';

const commands = () => import('../webhooks.ts');
const WEBHOOK = ['<webhook>', "the webhook's id"] as const;
const ID = 'hook_5f2c9e1a7b3d8c40';

const listCommand = defineCommand('list', {
  summary: 'List your webhooks and those that agents ask for, with how each last fared.',
  examples: ['sluice webhooks list'],
}).action(async (options: CommonOptions) => (await commands()).runList(options));

const addCommand = defineCommand('add', {
  summary: 'Send events to an address, and print the secret that signs them.',
  examples: [
    'sluice webhooks add https://example.com/sluice',
    "sluice webhooks add https://example.com/alarm --events 'contrib.rolled_back,task.*'",
  ],
})
  .argument('<url>', "the receiver's address")
  .option('--events <names>', 'only these, separated by commas; a name may end in *')
  .action(async (url: string, options: CommonOptions) => (await commands()).runAdd(url, options));

const testCommand = defineCommand('test', {
  summary: 'Send one signed test message now.',
  examples: [`sluice webhooks test ${ID}`],
})
  .argument(...WEBHOOK)
  .action(async (id: string, options: CommonOptions) => (await commands()).runTest(id, options));

const removeCommand = defineCommand('remove', {
  summary: "Remove a webhook, yours or an agent's.",
  examples: [`sluice webhooks remove ${ID}`],
})
  .argument(...WEBHOOK)
  .action(async (id: string, options: CommonOptions) => (await commands()).runRemove(id, options));

export const enableWebhookCommand = defineCommand('enable-webhook', {
  summary: 'Enable the webhook that an agent has asked for; `sluice webhooks list` shows it.',
  examples: [`sluice agents enable-webhook ${ID}`],
})
  .argument(...WEBHOOK)
  .option('--private', 'also allow an address on this machine or a private network')
  .action(async (id: string, options: CommonOptions) => (await commands()).runEnable(id, options));

export const webhooksCommand = defineCommand('webhooks', {
  summary: 'Have signed events sent to other services.',
  examples: ['sluice webhooks add https://example.com/sluice', 'sluice webhooks list'],
})
  .addCommand(listCommand)
  .addCommand(addCommand)
  .addCommand(testCommand)
  .addCommand(removeCommand);
