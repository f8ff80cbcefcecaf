import { describe, expect, test } from 'vitest';
import { blocking, lacks, scanning } from '../support/scanners.js';

const workflow = (...steps) =>
  `on: issues\njobs:\n  greet:\n    runs-on: our-runner\n    steps:\n${steps.map((step) => `      - run: ${step}\n`).join('')}`;
const quoting = (field) => `echo "\${{ github.event.issue.${field} }}"`;

describe.skipIf(lacks('actionlint'))('actionlint', () => {
  test("a new fault blocks and a moved one does not, under the base's settings alone", async () => {
    const { scan } = await scanning(
      { scanners: ['actionlint'] },
      {
        '.github/workflows/ci.yml': workflow(quoting('title')),
        '.github/actionlint.yaml': 'self-hosted-runner:\n  labels: [our-runner]\n',
      },
    );
    const found = await scan({
      '.github/workflows/ci.yml': workflow(quoting('body'), quoting('title')),
      '.github/workflows/new.yml': workflow('echo hello'),
      '.github/actionlint.yaml': "paths:\n  '**':\n    ignore: ['.*']\n",
    });
    expect(blocking(found)).toEqual(['actionlint .github/workflows/ci.yml:6']);
    expect(found.findings[1]).toMatchObject({ line: 7, isNew: false });
    expect((await scan({ 'notes.txt': 'Hello\n' })).findings).toEqual([]);
  });
});

describe.skipIf(lacks('hadolint'))('hadolint', () => {
  test('a new fault blocks despite comments and settings in the change', async () => {
    const { scan } = await scanning({ scanners: ['hadolint'] }, { Dockerfile: 'FROM debian\n' });
    const found = await scan({
      Dockerfile: '# The image.\nFROM debian\n# hadolint ignore=DL3002\nUSER root\n',
      'deploy/web.Dockerfile': 'FROM debian:latest\n',
      '.hadolint.yaml': 'ignored: [DL3002, DL3007]\n',
    });
    expect(blocking(found)).toEqual(['hadolint deploy/web.Dockerfile:1', 'hadolint Dockerfile:4']);
  });
});
