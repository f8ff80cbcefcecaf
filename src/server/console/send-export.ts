import { Readable } from 'node:stream';
import { setImmediate as pause } from 'node:timers/promises';
import { recordAudit } from '../../store/audit.ts';
import type { RequestContext } from '../context.ts';
import { CSV_HEADERS, csvText } from '../csv.ts';
import type { Desk, Export } from './define.ts';

const ROWS_AT_ONCE = 500;

/** The whole list, read a page at a time as the client takes it. */
export async function sendExport(c: RequestContext, desk: Desk, { path, columns, read }: Export): Promise<Response> {
  const pageAfter = (after?: string) => read(desk, c.req.query(), { after, limit: ROWS_AT_ONCE });
  let page = await pageAfter();
  const name = path.slice(1);
  const actor = c.var.access.admin.name;
  await desk.store.transaction((trx) => recordAudit(trx, { actor, action: 'export', subject: name }));

  async function* chunks() {
    yield Buffer.from(csvText(columns, page.rows));
    while (page.next) {
      // The embedded database answers without a pause, so other requests would wait for the whole list.
      await pause();
      page = await pageAfter(page.next);
      yield Buffer.from(csvText(columns, page.rows, { header: false }));
    }
  }
  const headers = { ...CSV_HEADERS, 'Content-Disposition': `attachment; filename="sluice-${name}"` };
  return c.body(Readable.toWeb(Readable.from(chunks())) as ReadableStream, 200, headers);
}
