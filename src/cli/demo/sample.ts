import { appendFile, mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { gitIn } from '../../repo/git.ts';
import { PACKAGE_ROOT } from '../../support/package.ts';
import { releaseSection } from './shop.ts';

const SAMPLE = join(PACKAGE_ROOT, 'sample');

const entrySchema = z.strictObject({
  agent: z.string(),
  file: z.string(),
  title: z.string(),
  answer: z.string(),
  /** Joined in place of `<token>`, so that no scanner finds a token among Sluice's own files. */
  token_parts: z.array(z.string()).default([]),
  explanation: z.string(),
  risks: z.array(z.string()),
  /** `passed`, or a reject code. */
  expect: z.string(),
});

export type SampleCandidate = z.output<typeof entrySchema> & { source: string };

export async function sampleCandidates(): Promise<SampleCandidate[]> {
  const read = (name: string) => readFile(join(SAMPLE, 'candidates', name), 'utf8');
  const entries = z.array(entrySchema).parse(JSON.parse(await read('index.json')));
  return Promise.all(
    entries.map(async (entry) => ({
      ...entry,
      source: (await read(entry.answer)).replace('<token>', entry.token_parts.join('')),
    })),
  );
}

/** Set in the copy itself, so that nothing in the user's own git settings is needed or gets in the way. */
const GIT_SETTINGS = {
  'user.name': 'Sluice demo',
  'user.email': 'demo@sluice.invalid',
  'commit.gpgsign': 'false',
  'core.autocrlf': 'false',
};

export async function copySampleTo(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  // File by file, since a copy would keep the modes of an install that is read-only.
  const source = join(SAMPLE, 'repository');
  for (const path of (await readdir(source, { recursive: true })).sort()) {
    if ((await stat(join(source, path))).isDirectory()) await mkdir(join(folder, path), { recursive: true });
    else await writeFile(join(folder, path), await readFile(join(source, path)));
  }
  await appendFile(join(folder, 'sluice.yaml'), releaseSection(folder));
  const git = gitIn(folder);
  await git.text(['init', '--quiet', '--template=', '--initial-branch=main']);
  for (const [name, value] of Object.entries(GIT_SETTINGS)) await git.text(['config', name, value]);
  await git.text(['add', '--all', '--force']);
  await git.text(['commit', '--quiet', '--message', "Add the bookshop's helpers"]);
}
