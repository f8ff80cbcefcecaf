import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sluice } from '../support/cli.js';
import { CONTENT, IMPROVED } from '../support/content-project.js';
import { git, makeRepo } from '../support/repos.js';
import { CONTRIB, serve } from '../support/server.js';
import { FAKE_TOKEN } from '../support/text-project.js';

test('a repository with no tests goes from init to an approved page', async () => {
  const folder = makeRepo({
    ...CONTENT,
    'CHANGELOG.md': '# Changes\n',
    'data.json': '{ "a": 1 }',
    'mail/en.json': JSON.stringify({ key: FAKE_TOKEN }),
    'mail/de.json': '{}',
  });
  const { json } = await sluice(['init', '--json'], { cwd: folder });
  expect(json.tasks).toEqual({
    'docs/guide.md': ['docs'],
    'index.html': ['a11y'],
    'locales/ru.json': ['i18n'],
    'openapi.yaml': ['ux-agents'],
  });
  expect(json.left_out).toEqual([
    { path: 'mail/de.json', reason: expect.stringMatching(/source mail\/en.json .* secret/) },
  ]);
  expect(readFileSync(join(folder, 'sluice.yaml'), 'utf8')).toContain('source: locales/en.json');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-qm', 'Set up Sluice');

  const server = await serve({ folder });
  const agent = await server.agent();
  const { data: catalogue } = await agent.next('?task_type=i18n');
  expect(catalogue.task).toMatchObject({
    locale: 'ru',
    source_catalogue: { path: 'locales/en.json', source: CONTENT['locales/en.json'] },
    findings: [{ rule: 'missing_key', message: '"bye" is missing.' }],
  });

  const { data: markup } = await agent.next('?task_type=a11y');
  const { data: refused } = await agent.verdict(markup, CONTENT['index.html'].replace(/<img.*>/, ''));
  expect(refused.reject_code).toBe('a11y');
  expect(refused.gates.at(-1).findings).toMatchObject([{ rule: 'content_removed', file: 'index.html' }]);

  const { data: page } = await agent.next('?task_type=docs');
  expect(page.file.language).toBe('markdown');
  const { data: accepted } = await agent.verdict(page, IMPROVED['docs/guide.md']);
  expect(accepted).toMatchObject({ status: 'validated', verdict: 'passed' });
  expect((await sluice(['approve', accepted.candidate_id], { cwd: folder })).code).toBe(0);
  expect(git(folder, 'show', 'main:docs/guide.md')).toBe(IMPROVED['docs/guide.md'].trim());
  expect((await server.call(`${CONTRIB}/files`)).data).toHaveLength(4);
}, 400_000);
