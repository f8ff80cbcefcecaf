import { type CommonOptions, defineCommand } from '../command.ts';
import { printResult } from '../output.ts';

export const workerCommand = defineCommand('worker', {
  summary: 'Judge candidates and run tasks for a server that shares the database.',
  examples: ['sluice worker', 'CONTRIB_RUN_BUDGET=4 sluice worker'],
}).action(async (options: CommonOptions) => {
  const [{ untilSignal }, { startWorker }, { plural }] = await Promise.all([
    import('../until-signal.ts'),
    import('../../app/worker.ts'),
    import('../../support/text.ts'),
  ]);
  await untilSignal(options, {
    start: startWorker,
    announce({ store: { kind, location: database }, settings: { CONTRIB_RUN_BUDGET: slots } }) {
      const reach =
        kind === 'embedded' ? '\nDATABASE_URL is not set, so only a server in this clone can give it work.' : '';
      printResult(
        options,
        { database, slots },
        () => `Working on ${database}, ${plural(slots, 'run')} at a time.${reach}`,
      );
    },
  });
});
