import { REFUSAL_STATUS, type Refusal } from '../../open-lane/refusal.ts';
import type { RequestContext } from '../context.ts';
import { Card, Empty, Heading } from '../pages/components.tsx';
import { sendPage } from '../pages/document.tsx';
import { CONSOLE } from './define.ts';
import { BareFrame } from './parts/frame.tsx';

const TITLE = 'This cannot be shown';

export const wantsConsolePage = ({ req }: RequestContext): boolean =>
  `${req.path}/`.startsWith(`${CONSOLE}/`) && /\btext\/html\b/.test(req.header('accept') ?? '');

/** For a failure before the admin is known, as while the database is away. */
export function showFailure(c: RequestContext, { code, message, particulars }: Refusal): Promise<Response> {
  if (particulars.retryAfter !== undefined) c.header('Retry-After', String(particulars.retryAfter));
  const page = (
    <BareFrame title={TITLE}>
      <Heading title={TITLE} />
      <Card flush>
        <Empty title={message}>
          The request_id is <code>{c.var.requestId}</code>.
        </Empty>
      </Card>
    </BareFrame>
  );
  return sendPage(c, page, REFUSAL_STATUS[code]);
}
