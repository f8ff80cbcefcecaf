import {
  addWebhook,
  enableWebhook,
  findWebhook,
  listWebhooks,
  removeWebhook,
  type WebhookSummary,
} from '../admin/webhooks.ts';
import { send } from '../app/webhooks/send.ts';
import { recordAudit } from '../store/audit.ts';
import { newId } from '../store/ids.ts';
import { recordTry } from '../store/outbox.ts';
import { oneLine } from '../support/text.ts';
import { administer } from './administer.ts';
import type { CommonOptions } from './command.ts';
import { type Look, printResult } from './output.ts';

function standingOf({ webhook_id, enabled, last_tried_at, last_failure }: WebhookSummary): string {
  if (!enabled) return `waits for: sluice agents enable-webhook ${webhook_id}`;
  if (!last_tried_at) return 'nothing sent yet';
  return last_failure ? `failed at ${last_tried_at}: ${last_failure}` : `delivered at ${last_tried_at}`;
}

function webhookLines(webhook: WebhookSummary, look: Look): string {
  const { webhook_id, agent_id, address, events } = webhook;
  const what = agent_id ? `the events of the agent ${agent_id}` : events.join(', ').replace(/^\*$/, 'every event');
  return `${look.bold(webhook_id)}  ${oneLine(address)}\n  ${what} · ${standingOf(webhook)}`;
}

export async function runList(options: CommonOptions): Promise<void> {
  const webhooks = await administer(options, async ({ store }, actor) => {
    await store.transaction((trx) => recordAudit(trx, { actor, action: 'list', subject: 'webhooks' }));
    return listWebhooks(store);
  });
  printResult(
    options,
    { webhooks },
    (look) => webhooks.map((each) => webhookLines(each, look)).join('\n') || 'There is no webhook.',
  );
}

export async function runAdd(url: string, options: CommonOptions & { events?: string }): Promise<void> {
  const events = options.events?.split(',').map((name) => name.trim());
  const webhook = await administer(options, ({ store }, actor) => addWebhook(store, { url, events, actor }));
  printResult(options, webhook, (look) =>
    [
      webhookLines(webhook, look),
      `Its secret is shown only now: ${look.bold(webhook.secret)}`,
      `Events are sent while sluice serve runs. Try it with: sluice webhooks test ${webhook.webhook_id}`,
    ].join('\n'),
  );
}

export async function runRemove(webhookId: string, options: CommonOptions): Promise<void> {
  const webhook = await administer(options, ({ store }, actor) => removeWebhook(store, { webhookId, actor }));
  printResult(options, webhook, () => `${webhook.webhook_id} is removed, and nothing more is sent to it.`);
}

export async function runEnable(webhookId: string, options: CommonOptions & { private?: boolean }): Promise<void> {
  const order = { webhookId, privateAddresses: options.private };
  const webhook = await administer(options, ({ store }, actor) => enableWebhook(store, { ...order, actor }));
  const reach = webhook.private_addresses ? 'at any address' : 'as long as its address is public; --private lifts that';
  printResult(options, webhook, (look) => `${webhookLines(webhook, look)}\nIt is enabled, ${reach}.`);
}

export async function runTest(webhookId: string, options: CommonOptions): Promise<void> {
  const failure = await administer(options, async ({ store, settings }, actor) => {
    const webhook = await findWebhook(store, webhookId);
    const message = { id: newId('msg'), type: 'webhook.test', timestamp: store.now(), data: {} };
    const failure = await send(webhook, message, { timeoutMs: settings.CONTRIB_WEBHOOK_TIMEOUT_MS });
    await store.transaction(async (trx) => {
      await recordTry(trx, webhook.id, failure);
      await recordAudit(trx, { actor, action: 'test_webhook', subject: webhook.id });
    });
    return failure;
  });
  process.exitCode = failure ? 1 : 0;
  printResult(options, { webhook_id: webhookId, delivered: !failure, failure: failure ?? null }, () =>
    failure ? `The test was not delivered: ${failure}.` : 'The test was delivered.',
  );
}
