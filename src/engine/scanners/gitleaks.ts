import { z } from 'zod';
import { sha256 } from '../../support/digest.ts';
import type { Hit, Scanner, SourceFile } from './scanner.ts';
import { disguise, lineOf } from './scanner.ts';

const RULES = { path: 'rules.toml', content: Buffer.from('[extend]\nuseDefault = true\n') };

const PLANTED = {
  path: 'planted',
  content: Buffer.from(`${['ghp', 'q7Rk2VbN9xLw4TzH6mYc1JdF8sGa3PeU5nKo'].join('_')}\n`),
};

/** The only names that its rules ask for. */
const TELLING_ENDING = /(\.(php|tf|hcl|ya?ml|p12|pfx)|nuget\.config)$/i;

/** gitleaks skips a file whose first bytes look like those of a program or an archive. */
const FIRST_LINE = Buffer.from(`${' '.repeat(1024)}\n`);

/** Its own code for leaks is 1, which also means that it failed. */
const LEAKS = 42;

const report = z.array(z.object({ RuleID: z.string(), File: z.string(), StartLine: z.int(), Secret: z.string() }));

/** It also reports what it found by decoding, which the file holds in another form. */
function literalsOf(secret: string, file: SourceFile, line: number): string[] {
  if (file.content.includes(secret)) return [secret];
  return [secret, ...(lineOf(file, line).match(/[\w+/%\\-]{16,}=*/g) ?? [])];
}

export const gitleaks: Scanner = {
  install: 'Install gitleaks 8.19 or later, and put it on PATH.',
  findsSecrets: true,
  reads: () => true,
  rules: async () => [RULES],
  async scan(files, { run, rules }) {
    const { copies, reveal } = disguise('gitleaks', files, PLANTED, (path) => TELLING_ENDING.exec(path)?.[0] ?? '');
    const leaks = await run({
      files: [
        ...rules,
        ...copies.map(({ path, content }) => ({ path, content: Buffer.concat([FIRST_LINE, content]) })),
      ],
      args: [
        ...['dir', 'files', '--config', RULES.path, '--ignore-gitleaks-allow', '--no-banner', '--no-color'],
        ...['--exit-code', String(LEAKS), '--report-format', 'json', '--report-path', '/dev/stdout'],
      ],
      codes: [0, LEAKS],
      report,
    });
    const hits = reveal(leaks, ({ File }) => File).map(({ result: { RuleID, StartLine, Secret }, file }): Hit => {
      const line = Math.max(StartLine - 1, 1);
      return {
        rule: RuleID,
        message: 'This looks like a secret.',
        file: file.path,
        line,
        weight: 'fault',
        // A rule that goes by the file's name alone gives no text.
        identity: sha256(Secret ? Secret.replace(/\s+/g, '') : file.content),
        literals: Secret ? literalsOf(Secret, file, line) : [],
      };
    });
    // As in the built-in scan, a value is listed once for each file, at its first place.
    const lastFirst = hits.sort((a, b) => b.line - a.line || b.rule.localeCompare(a.rule));
    return [...new Map(lastFirst.map((hit) => [`${hit.identity} ${hit.file}`, hit])).values()];
  },
};
