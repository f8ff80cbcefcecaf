import type { Child } from 'hono/jsx';
import { REFUSAL_STATUS, type Refusal } from '../../open-lane/refusal.ts';
import type { RequestContext } from '../context.ts';
import { Card, Empty, Heading } from '../pages/components.tsx';
import { sendPage } from '../pages/document.tsx';
import { CONSOLE } from './define.ts';
import { BareFrame } from './parts/frame.tsx';
import { askToSignIn } from './sign-in.tsx';

export const NOT_SHOWN = 'This cannot be shown';

export function Refused({ title, message, children }: { title: string; message: string; children: Child }) {
  return (
    <>
      <Heading title={title} />
      <Card flush>
        <Empty title={message}>{children}</Empty>
      </Card>
    </>
  );
}

export const wantsConsolePage = ({ req }: RequestContext): boolean =>
  `${req.path}/`.startsWith(`${CONSOLE}/`) && /\btext\/html\b/.test(req.header('accept') ?? '');

/** For a failure before the admin is known, as while the database is away. */
export function showFailure(c: RequestContext, { code, message, particulars }: Refusal): Promise<Response> {
  if (particulars.retryAfter !== undefined) c.header('Retry-After', String(particulars.retryAfter));
  if (code === 'rate_limited') return askToSignIn(c, c.req.path, message, 429);
  const page = (
    <BareFrame title={NOT_SHOWN}>
      <Refused title={NOT_SHOWN} message={message}>
        The request_id is <code>{c.var.requestId}</code>.
      </Refused>
    </BareFrame>
  );
  return sendPage(c, page, REFUSAL_STATUS[code]);
}
