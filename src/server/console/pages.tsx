import type { Logger } from 'pino';
import type { Role } from '../../admin/roles.ts';
import { REFUSAL_STATUS, Refusal } from '../../open-lane/refusal.ts';
import { atMost } from '../../open-lane/waiting.ts';
import type { Api, RequestContext } from '../context.ts';
import { asRefusal, requireOwnForm, requireRole } from './access.ts';
import { type Action, CONSOLE, type Desk, type Screen, type View } from './define.ts';
import { NOT_SHOWN, Refused } from './failure.tsx';
import { fill, readForm } from './parts/forms.tsx';
import { Frame } from './parts/frame.tsx';
import { sendExport } from './send-export.ts';
import { sendOn, show, takeNotice } from './show.tsx';

/** How long a page waits for a stored decision before it goes back to watch it. */
const PATIENCE_MS = 4000;
const UNDER_WAY = {
  tone: 'accent',
  text: 'The decision is stored, and is carried out in its turn. This page follows it.',
  isUnderWay: true,
} as const;

const HEADLINES: Partial<Record<number, string>> = { 403: 'Not allowed', 404: 'Not found' };

function refusalIn(error: unknown): Refusal {
  const refusal = asRefusal(error);
  if (refusal instanceof Refusal) return refusal;
  throw refusal;
}

export function showRefusal(c: RequestContext, desk: Desk, error: unknown): Promise<Response> {
  const { code, message } = refusalIn(error);
  const status = REFUSAL_STATUS[code];
  const title = HEADLINES[status] ?? NOT_SHOWN;
  const page = (
    <Frame title={title}>
      <Refused title={title} message={message}>
        <a href={CONSOLE}>Back to the queue</a>
      </Refused>
    </Frame>
  );
  return show(c, desk, page, { status });
}

async function endsSoon(work: Promise<unknown>, stopping: AbortSignal): Promise<boolean> {
  let hasEnded = false;
  const ended = work.finally(() => {
    hasEnded = true;
  });
  await atMost(ended, PATIENCE_MS, stopping);
  return hasEnded;
}

export function addPages(api: Api, desk: Desk, screens: Screen[], log: Logger): void {
  const guarded = (role: Role, answer: (c: RequestContext) => Promise<Response>) => async (c: RequestContext) => {
    try {
      requireRole(c.var.access.admin, role);
      return await answer(c);
    } catch (error) {
      return showRefusal(c, desk, error);
    }
  };

  async function submit(c: RequestContext, view: View, action: Action): Promise<Response> {
    const params = c.req.param();
    const input = { ...(await readForm(desk, c)), ...params };
    const path = fill(view.path, params);
    const pageNow = async () => (await view.open(desk, { ...c.req.query(), ...params })).page();
    requireOwnForm(c.var.access, input.form_key);
    try {
      let onStored = () => {};
      const stored = new Promise<void>((resolve) => {
        onStored = resolve;
      });
      const work = action.perform(desk, input, c.var.access.admin, onStored);
      const isStored = await Promise.race([stored.then(() => true), work.then(() => false)]);
      if (isStored && !(await endsSoon(work, desk.stopping))) {
        // The decision's own record keeps a refusal.
        work.catch(refusalIn).catch((error) => desk.stopping.aborted || log.error({ err: error }, 'An action failed.'));
        return await sendOn(c, path, UNDER_WAY);
      }
      const notice = { ...(await work).told, tone: 'good' } as const;
      if (notice.secret) return await show(c, desk, await pageNow(), { path, notice });
      return await sendOn(c, notice.path ?? path + new URL(c.req.url).search, notice);
    } catch (error) {
      const { code, message } = refusalIn(error);
      const told = { notice: { tone: 'bad', text: message }, refused: { action, input } } as const;
      return show(c, desk, await pageNow(), { path, status: REFUSAL_STATUS[code], ...told });
    }
  }

  for (const { view, actions = [], exports = [] } of screens) {
    api.get(
      CONSOLE + view.path,
      guarded(view.role, async (c) => {
        const { page } = await view.open(desk, { ...c.req.query(), ...c.req.param() });
        return show(c, desk, page(), { notice: await takeNotice(c) });
      }),
    );
    for (const action of actions) {
      api.post(
        CONSOLE + action.path,
        guarded(action.role, (c) => submit(c, view, action)),
      );
    }
    for (const list of exports) {
      api.get(
        CONSOLE + list.path,
        guarded(list.role, (c) => sendExport(c, desk, list)),
      );
    }
  }
}
