import { SluiceError } from '../../support/errors.ts';
import { type CommonOptions, defineCommand } from '../command.ts';
import { printResult } from '../output.ts';

export const adoptCommand = defineCommand('adopt', {
  summary: 'Give the PostgreSQL database to this clone, after the earlier one is gone or the remote has moved.',
  examples: ['sluice adopt'],
})
  .option('--force', 'even though its base lacks the last commit that the database knows')
  .action(async (options: CommonOptions & { force?: boolean }) => {
    const [{ openContext }, { loginName }, { storeOf }, { adoptBase }] = await Promise.all([
      import('../context.ts'),
      import('../administer.ts'),
      import('../../app/app.ts'),
      import('../../release/clones/index.ts'),
    ]);
    const { repo, settings } = await openContext(options);
    if (!settings.DATABASE_URL) {
      throw new SluiceError('DATABASE_URL is not set, and the embedded database needs no adopting.');
    }
    const store = await storeOf({ repo, settings });
    const adopted = await adoptBase(repo, store, { actor: loginName(), force: options.force }).finally(store.close);
    printResult(options, adopted, (look) =>
      [
        `The base is now ${look.bold(adopted.base)} in this clone, at ${adopted.commit.slice(0, 7)}.`,
        'Start any other servers and workers again.',
      ].join('\n'),
    );
  });
