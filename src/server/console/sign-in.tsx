import { signIn, signInByLink, signOut } from '../../admin/sessions.ts';
import type { Api, RequestContext } from '../context.ts';
import { Card, Notice } from '../pages/components.tsx';
import { sendPage } from '../pages/document.tsx';
import { accessOf, forgetSession, keepSession, requireOwnForm } from './access.ts';
import { CONSOLE, type Desk } from './define.ts';
import { readForm } from './parts/forms.tsx';
import { BareFrame, SIGN_OUT } from './parts/frame.tsx';

export const SIGN_IN = `${CONSOLE}/sign-in`;

export const signInLink = (url: string, code: string): string => `${url}${SIGN_IN}?code=${code}`;

/** Only to a page of the console, so that no link can send an admin elsewhere. */
const destination = (wanted: unknown): string =>
  typeof wanted === 'string' && /^\/admin\/contrib(\/(?!sign-)[\w/-]*)?(\?[\w=&%+.~-]*)?$/.test(wanted)
    ? wanted
    : CONSOLE;

export function askToSignIn(
  c: RequestContext,
  next: unknown,
  complaint?: string,
  status: 401 | 429 = 401,
): Promise<Response> {
  c.header('WWW-Authenticate', 'Bearer');
  const page = (
    <BareFrame title="Sign in">
      <div class="sign-in stack">
        <h1>Sign in to the console</h1>
        {complaint && <Notice tone="bad">{complaint}</Notice>}
        <Card>
          <form class="stack tight" method="post" action={SIGN_IN}>
            <input type="hidden" name="next" value={destination(next)} />
            <label class="field">
              Admin token
              <input type="password" name="token" autocomplete="current-password" required />
            </label>
            <button type="submit" class="primary">
              Sign in
            </button>
          </form>
        </Card>
        <p class="muted small">
          The server's first start showed the owner's token, or named the file that holds it. For a new one, run this in
          the repository:
        </p>
        <pre>sluice admins add NAME --role owner</pre>
      </div>
    </BareFrame>
  );
  return sendPage(c, page, status);
}

/** The second click on "Sign out" comes without a session, and has done nothing wrong. */
const isFromBrowser = (c: RequestContext) => c.req.header('origin') !== undefined;

function enter(c: RequestContext, session: string, next?: unknown): Response {
  keepSession(c, session);
  return c.redirect(destination(next), 303);
}

/** The way in, and then the guard of every other path below the console. */
export function addSignIn(api: Api, desk: Desk): void {
  api.get(SIGN_IN, async (c) => {
    const code = c.req.query('code');
    const session = code && (await signInByLink(desk, code));
    if (session) return enter(c, session);
    if (await accessOf(desk, c)) return c.redirect(CONSOLE, 303);
    return askToSignIn(c, CONSOLE, code && 'This link has been used, or has expired.');
  });

  api.post(SIGN_IN, async (c) => {
    const { token, next } = await readForm(desk, c);
    const session = await signIn(desk, String(token).trim());
    return session ? enter(c, session, next) : askToSignIn(c, next, "That is not an admin's token.");
  });

  api.use(`${CONSOLE}/*`, async (c, next) => {
    const access = await accessOf(desk, c);
    if (access) {
      c.set('access', access);
      return next();
    }
    if (c.req.method === 'POST' && c.req.path === SIGN_OUT && isFromBrowser(c)) return c.redirect(CONSOLE, 303);
    if (c.req.method === 'POST') return askToSignIn(c, CONSOLE, 'You are not signed in, so nothing was done.');
    return askToSignIn(c, c.req.path + new URL(c.req.url).search);
  });

  api.post(SIGN_OUT, async (c) => {
    const { access } = c.var;
    requireOwnForm(access, (await readForm(desk, c)).form_key);
    if (access.session) await signOut(desk.store, access.session, access.admin);
    forgetSession(c);
    return c.redirect(CONSOLE, 303);
  });
}
