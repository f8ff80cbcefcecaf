import { z } from 'zod';
import type { Scanner, SourceFile } from './scanner.ts';
import { disguise, identityOfText, lineOf, SETTINGS, settingsOnBase } from './scanner.ts';

const PLANTED = { path: 'planted', content: Buffer.from('no instruction\n') };

const report = z.array(
  z.object({ code: z.string(), message: z.string(), level: z.string(), file: z.string(), line: z.int() }),
);

/** Its option turns off only the comments that ignore a rule, and not those that name a shell or speak to ShellCheck. */
function withoutDirectives({ path, content }: SourceFile): SourceFile {
  const text = content
    .toString()
    .replace(/^\uFEFF/, '')
    .replace(/#[ \t]*(hadolint|shellcheck)\b/gi, '# -');
  return { path, content: Buffer.from(text) };
}

export const hadolint: Scanner = {
  install: 'Install hadolint 2.12 or later, and put it on PATH.',
  reads: (path) =>
    /(^|[/.])(docker|container)file([._-][^/]*)?$/i.test(path) &&
    !/\.(dockerignore|md|txt|json|ya?ml|[cm]?[jt]sx?|py|php)$/i.test(path),
  rules: (base) => settingsOnBase(base, ['.hadolint.yaml', '.hadolint.yml']),
  async scan(files, { run, rules }) {
    const { copies, reveal } = disguise('hadolint', files, PLANTED, () => '');
    const options = ['--config', SETTINGS, '--disable-ignore-pragma', '--no-fail', '--format', 'json'];
    const args = [...options, ...copies.map(({ path }) => path)];
    const problems = await run({ files: [...rules, ...copies.map(withoutDirectives)], args, codes: [0], report });
    return reveal(problems, ({ file }) => file).map(({ result: { code, message, level, line }, file }) => ({
      rule: code,
      message: message.replace(/^files\/\d+:/, ''),
      file: file.path,
      line: Math.max(line, 1),
      weight: level === 'error' || level === 'warning' ? 'fault' : 'note',
      identity: identityOfText(lineOf(file, line)),
    }));
  },
};
