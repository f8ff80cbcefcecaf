import { sql } from 'kysely';
import pg from 'pg';
import { type Repeater, repeat } from '../../support/repeat.ts';
import type { Relay } from '../dialect.ts';

const CHANNEL = 'sluice';
const RECONNECT_MS = 1000;

/** LISTEN and NOTIFY, on a connection of its own that is made again whenever it is lost. */
export function notifyRelay(options: pg.ClientConfig): Relay {
  let client: pg.Client | undefined;
  let keeper: Repeater | undefined;

  async function connect(hear: (topic: string) => void): Promise<void> {
    if (client) return;
    const own = new pg.Client(options);
    const drop = () => {
      if (client === own) client = undefined;
      void own.end();
    };
    client = own.on('error', drop).on('notification', ({ payload = '' }) => hear(payload));
    await own
      .connect()
      .then(() => own.query(`listen ${CHANNEL}`))
      .catch(drop);
  }

  return {
    send: (db, topics) => sql`select pg_notify(${CHANNEL}, topic) from unnest(${topics}::text[]) topic`.execute(db),
    receive(hear) {
      keeper ??= repeat(
        () => connect(hear),
        RECONNECT_MS,
        () => {},
      );
    },
    async close() {
      await keeper?.stop();
      await client?.end();
    },
  };
}
