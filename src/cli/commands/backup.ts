import { type CommonOptions, defineCommand } from '../command.ts';

export const backupCommand = defineCommand('backup', {
  summary: "Write the database and Sluice's own git refs to a file, while the server runs.",
  examples: ['sluice backup ~/sluice-2027-01-04.gz'],
})
  .argument('<file>', 'a file that does not exist yet')
  .action(async (file: string, options: CommonOptions) => (await import('../backup.ts')).runBackup(file, options));

export const restoreCommand = defineCommand('restore', {
  summary: 'Fill an empty database, embedded or PostgreSQL, from a backup.',
  examples: ['sluice restore ~/sluice-2027-01-04.gz'],
})
  .argument('<file>', 'what `sluice backup` wrote')
  .action(async (file: string, options: CommonOptions) => (await import('../backup.ts')).runRestore(file, options));
