import { z } from 'zod';
import type { Scanner } from './scanner.ts';
import { disguise, identityOfText, lineOf, SETTINGS, settingsOnBase } from './scanner.ts';

const PLANTED = { path: 'planted', content: Buffer.from('on: push\n') };

const report = z.array(z.object({ kind: z.string(), message: z.string(), filepath: z.string(), line: z.int() }));

export const actionlint: Scanner = {
  install: 'Install actionlint, and put it on PATH.',
  reads: (path) => /^\.(github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/i.test(path),
  rules: (base) => settingsOnBase(base, ['.github/actionlint.yaml', '.github/actionlint.yml']),
  async scan(files, { run, rules }) {
    const { copies, reveal } = disguise('actionlint', files, PLANTED, () => '.yaml');
    // Without its two helpers, which obey comments in a script.
    const options = ['-config-file', SETTINGS, '-shellcheck=', '-pyflakes=', '-no-color', '-format', '{{json .}}'];
    const args = [...options, ...copies.map(({ path }) => path)];
    const problems = await run({ files: [...rules, ...copies], args, codes: [0, 1], report });
    return reveal(problems, ({ filepath }) => filepath).map(({ result: { kind, message, line }, file }) => ({
      rule: kind,
      message,
      file: file.path,
      line: Math.max(line, 1),
      weight: 'fault',
      // Its rules are broad, so the message counts too, less any position that it names.
      identity: identityOfText(message.replace(/(line|col):\d+/g, '') + lineOf(file, line)),
    }));
  },
};
