import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseRepoConfig } from '../../src/config/parse-repo-config.ts';

const parse = (text) => parseRepoConfig(Buffer.from(text), 'sluice.yaml').release;

test.each([
  ['beta: { aproval: auto }', /unknown key "aproval". Did you mean "approval"/],
  ['smoke: x', /belongs under "release.beta"/],
  ['beta: { approval: yes }', /manual or auto/],
  ['beta: { branch: "a..b" }', /name that git accepts/],
  ['beta: { metrics: { thresholds: {} } }', /either `command` or `prometheus`/],
  ['beta: { metrics: { command: x, thresholds: { error_rate: 5 } } }', /too large/],
  [
    'beta: { metrics: { prometheus: { url: "http://127.0.0.1", queries: { error_rate: $channel } } } }',
    /"requests" is missing/,
  ],
  ['beta: { metrics: { prometheus: { url: "http://127.0.0.1", queries: { requests: up } } } }', /Use \$channel/],
  ['forge: { kind: gitea, repo: a/b }', /Gitea needs `url`/],
  ['forge: { kind: github, repo: a/.. }', /owner\/name/],
])('release: { %s } is a mistake', (text, words) => {
  const thrown = (() => {
    try {
      return parse(`release: { ${text} }`);
    } catch (error) {
      return error;
    }
  })();
  expect(`${thrown.message} ${thrown.mend}`).toMatch(words);
});

test("the manual's examples are valid", () => {
  for (const page of ['beta', 'forges']) {
    const examples = [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/```yaml\n(.*?)```/gs)];
    expect(examples.map(([, example]) => parse(example))).not.toEqual([]);
  }
});
