import { basename, dirname, extname } from 'node:path';
import { rootCertificates } from 'node:tls';
import { z } from 'zod';
import { SluiceError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import type { Base } from '../base.ts';
import { languageOf } from '../languages/index.ts';
import { identityOfText, scannedNothing, strayReport } from './hits.ts';
import type { Hit, Scanner, SourceFile } from './scanner.ts';
import { RULES_FOLDER, semgrepRules } from './semgrep-rules.ts';

const FILES = 'files/';
const SAMPLES = 'samples/';
const MAX_SAMPLES = 200;

/** Empty lists replace Semgrep's own, which has test/, build/ and vendor/. Where it looks depends on its version. */
const IGNORE_LISTS = ['', FILES, SAMPLES].map((folder) => ({
  path: `${folder}.semgrepignore`,
  content: Buffer.alloc(0),
}));

/** Semgrep does not start without an authority to trust, though it has no network here. */
const AUTHORITY = { path: 'authority.pem', content: Buffer.from(`${rootCertificates[0]}\n`) };

const position = z.object({ line: z.int(), offset: z.int() });
type Span = Record<'start' | 'end', z.output<typeof position>>;

const report = z.object({
  results: z.array(
    z.object({
      check_id: z.string(),
      path: z.string(),
      start: position,
      end: position,
      extra: z.object({ message: z.string() }),
    }),
  ),
  errors: z.array(
    z.object({
      level: z.string(),
      message: z.string().default('no cause given'),
      path: z.string().optional(),
    }),
  ),
  paths: z.object({ scanned: z.array(z.string()) }),
});

const OPTIONS = [
  ...['--json', '--quiet', '--metrics=off', '--disable-version-check', '--no-rewrite-rule-ids', '--jobs=1'],
  // It would otherwise skip what is commented, ignored, large or slow.
  ...['--disable-nosem', '--no-git-ignore', '--max-target-bytes=0', '--timeout=0'],
];

/** A stub for each kind of source in each of the base's folders. Rules that read none of these fit another repository. */
function samplesOf({ tree }: Base): SourceFile[] {
  const byKind = new Map(
    [...tree.entries.keys()].filter(languageOf).map((path) => [dirname(path) + extname(path), path]),
  );
  const shallowFirst = [...byKind.values()].sort((a, b) => a.split('/').length - b.split('/').length);
  return shallowFirst.slice(0, MAX_SAMPLES).map((path) => ({ path: SAMPLES + path, content: Buffer.from('x;\n') }));
}

export const semgrep: Scanner = {
  install: 'Install Semgrep, as with: pipx install semgrep',
  companions: ['pysemgrep'],
  reads: (path) => basename(path) !== '.semgrepignore',
  rules: semgrepRules,
  async scan(files, { base, run, rules }) {
    const originals = new Map(files.map((file) => [FILES + file.path, file]));
    const samples = samplesOf(base);
    const targets = [...samples, ...files.map(({ path, content }) => ({ path: FILES + path, content }))];
    const { results, errors, paths } = await run({
      files: [...rules, ...targets, ...IGNORE_LISTS, AUTHORITY],
      args: ['scan', ...OPTIONS, '--config', RULES_FOLDER, FILES, SAMPLES],
      env: { SSL_CERT_FILE: AUTHORITY.path },
      // For faulty rules its report names the cause.
      codes: [0, 2, 4, 5, 7, 8],
      report,
    });

    const fatal = errors.find(({ level, path }) => level === 'error' && !originals.has(path ?? ''));
    if (fatal) {
      const mend = 'Check the rules that secops.semgrep_config names.';
      throw new SluiceError(`semgrep failed: ${oneLine(fatal.message, 300)}`, { mend });
    }
    const hasSource = samples.length > 0 || files.some(({ path }) => languageOf(path));
    if (hasSource && paths.scanned.length === 0) throw scannedNothing('semgrep', 'no rule is for these languages');

    const hitAt = (path: string | undefined, span: Span | undefined, hit: Pick<Hit, 'rule' | 'message' | 'weight'>) => {
      const file = originals.get(path ?? '');
      if (!path || path.startsWith(SAMPLES)) return [];
      if (!file) throw strayReport('semgrep');
      const identity = identityOfText(file.content.toString('utf8', span?.start.offset, span?.end.offset));
      return { ...hit, file: file.path, line: Math.max(span?.start.line ?? 1, 1), identity };
    };
    return [
      ...results.flatMap(({ path, check_id, extra, ...span }) =>
        hitAt(path, span, { rule: check_id, message: extra.message, weight: 'fault' }),
      ),
      ...errors.flatMap(({ path }) =>
        hitAt(path, undefined, { rule: 'unread', message: 'It could not read all of this file.', weight: 'doubt' }),
      ),
    ];
  },
};
