import type { Admin, Role } from '../../admin/roles.ts';
import { invalid } from '../../open-lane/refusal.ts';
import type { Api, RequestContext } from '../context.ts';
import { envelope } from '../envelope.ts';
import { readJson, withBodyUpTo } from '../guards.ts';
import { asRefusal, requireAdminToken, requireRole } from './access.ts';
import { ADMIN_API, type Desk, type Input, type Screen } from './define.ts';
import { sendExport } from './send-export.ts';

async function readBody(desk: Desk, c: RequestContext): Promise<Input> {
  const isEmpty = !Number(c.req.header('content-length') ?? 0) && !c.req.header('transfer-encoding');
  if (isEmpty) return {};
  await withBodyUpTo(desk.settings.CONTRIB_MAX_BODY_BYTES)(c, async () => {});
  const body = await readJson(c);
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body as Input;
  throw invalid({ field: 'body', message: 'must be a JSON object' });
}

/** The console as JSON. The session's cookie is not sent to these paths, so they take a token. */
export function addTwin(api: Api, desk: Desk, screens: Screen[]): void {
  api.use(`${ADMIN_API}/*`, async (c, next) => {
    c.set('access', await requireAdminToken(desk, c));
    await next();
  });

  const guarded =
    (role: Role, answer: (c: RequestContext, admin: Admin) => Promise<Response>) => (c: RequestContext) => {
      const { admin } = c.var.access;
      requireRole(admin, role);
      return answer(c, admin).catch((error: unknown) => Promise.reject(asRefusal(error)));
    };

  for (const { view, actions = [], exports = [] } of screens) {
    api.get(
      ADMIN_API + view.path,
      guarded(view.role, async (c) => {
        const { data } = await view.open(desk, { ...c.req.query(), ...c.req.param() });
        return c.json(envelope(c, data));
      }),
    );
    for (const action of actions) {
      api.post(
        ADMIN_API + action.path,
        guarded(action.role, async (c, admin) => {
          const { data } = await action.perform(desk, { ...(await readBody(desk, c)), ...c.req.param() }, admin);
          return c.json(envelope(c, data));
        }),
      );
    }
    for (const list of exports) {
      api.get(
        ADMIN_API + list.path,
        guarded(list.role, (c) => sendExport(c, desk, list)),
      );
    }
  }
}
