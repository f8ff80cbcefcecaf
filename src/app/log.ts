import { setImmediate as pause } from 'node:timers/promises';
import { type DestinationStream, type Logger, pino } from 'pino';
import type { Notice } from '../open-lane/files/qualifier.ts';
import { takeUnloggedEvents } from '../store/events.ts';
import type { Store } from '../store/store.ts';
import type { Stoppable } from '../support/repeat.ts';
import { plural } from '../support/text.ts';

export function createLog(destination: DestinationStream): Logger {
  const formatters = { level: (level: string) => ({ level }) };
  return pino({ base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters }, destination);
}

const REPEAT_AFTER_MS = 60_000;

/** For work that is tried again and again. The same failure is logged once a minute, and none while the database is away. */
export function failureLog({ presence }: Store, log: Logger, message: string): (error: unknown) => void {
  const recent = new Set<string>();
  return (error) => {
    const text = String(error);
    if (recent.has(text)) return;
    recent.add(text);
    setTimeout(() => recent.delete(text), REPEAT_AFTER_MS).unref();
    void presence.check().then((database) => database === 'fails' || log.error({ err: error }, message));
  };
}

const WATCH_DATABASE_MS = 2000;

export function logOutages({ presence, location }: Store, log: Logger): Stoppable {
  const stopListening = presence.onChange((answers) =>
    answers
      ? log.info(`The database ${location} answers again.`)
      : log.error(`The database ${location} does not answer. Work goes on when it is back.`),
  );
  const timer = setInterval(presence.check, WATCH_DATABASE_MS);
  return {
    async stop() {
      clearInterval(timer);
      stopListening();
    },
  };
}

/** Also those that an administration command recorded, with or without a server running then. */
export async function logEvents(store: Store, log: Logger): Promise<void> {
  const logSome = () => takeUnloggedEvents(store, ({ name, at, data }) => log.info({ event: name, at, ...data }, name));
  while ((await logSome()).length > 0) await pause();
}

export function logNotice(log: Logger, notice: Notice): void {
  if (notice.type === 'step') {
    log.info(notice.text);
  } else if (notice.type === 'withheld') {
    const { path, line, reason } = notice;
    log.warn(
      { path, line },
      `${path}${line ? `:${line}` : ''} is withheld${notice.taskType ? ` from ${notice.taskType}` : ''}: ${reason}`,
    );
  } else if (notice.type === 'unmatched') {
    log.warn(`The allowlist names ${notice.entry}, which matches no file on the base.`);
  } else if (notice.type === 'failed') {
    const { message, mend, detail } = notice.error;
    log.error({ mend, detail }, `Files are held back: ${message}`);
  } else {
    const { commit, offered, listed } = notice;
    log[offered > 0 ? 'info' : 'warn'](
      { commit },
      `Offering ${offered} of ${plural(listed, 'file')} on the allowlist.`,
    );
  }
}
