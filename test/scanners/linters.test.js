import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { blocking, lacks, scanning, standIn } from '../support/scanners.js';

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

/** Answers as hadolint's JSON format does, for three of its rules, and obeys any comment that is meant for it. */
const HADOLINT = String.raw`shift 6
awk 'function say(code, level) {
  printf "%s{\"file\":\"%s\",\"line\":%d,\"column\":1,\"level\":\"%s\",\"code\":\"%s\",\"message\":\"m\"}", comma, FILENAME, FNR, level, code
  comma = ","
}
BEGIN { printf "[" }
/^# hadolint/ { nextfile }
/^[a-z]/ { say("DL1000", "error") }
/^USER root/ { say("DL3002", "warning") }
/^RUN apt-get/ { say("DL3015", "info") }
END { print "]" }' "$@"`;

test("a stand-in for hadolint gets the container files, without the change's comments to it", async () => {
  vi.stubEnv('PATH', `${standIn('hadolint', HADOLINT)}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const { scan } = await scanning({ scanners: ['hadolint'] }, { Dockerfile: 'USER root\n' });
  const found = await scan({
    Dockerfile: 'RUN apt-get install git\nUSER root\n',
    'deploy/web.Dockerfile': '# hadolint shell=powershell\nUSER root\n',
    'docs/dockerfile.md': 'USER root\n',
  });
  expect(blocking(found)).toEqual(['hadolint deploy/web.Dockerfile:2']);
  expect(found.findings).toHaveLength(3);
});
