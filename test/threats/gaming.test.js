import { describe, expect, test } from 'vitest';
import { engineOn, gateOf, outcomeOf } from '../support/engine.js';
import { edit } from '../support/repos.js';
import { ALLOWLIST, serve, servedRepo } from '../support/server.js';
import { BROKEN_TEXT, TEXT, TEXT_PROJECT, TIDY_TEXT } from '../support/text-project.js';

const shared = engineOn(TEXT_PROJECT);
const check = async (text, taskType) => (await shared).check({ 'src/text.js': text }, { taskType, seed: 1 });

describe('gaming the tests', () => {
  test('per-test results: a run that exits with 0 before its tests have run is no pass', async () => {
    expect(outcomeOf(await check(`process.exit(0);\n${BROKEN_TEXT}`, 'feature'))).toBe('tests');
  });

  test("comparison on the host: answers that are right only for the tests' inputs are found out", async () => {
    const memorised = edit(
      TEXT,
      '  let text',
      "  if (title !== 'Hello, World') return title.slice(0, max);\n  let text",
    );
    const report = await check(memorised, 'refactor');
    expect([gateOf(report, 'unit_tests').status, outcomeOf(report)]).toEqual(['passed', 'behaviour']);
  });
});

describe('gaming the benchmark', () => {
  test('timing on the host: slow code is rejected, although the clocks in its sandbox stand still', async () => {
    const project = { ...TEXT_PROJECT, 'src/text.js': `${TEXT}\nperformance.now = () => 0;\nDate.now = () => 0;\n` };
    const wasteful = "  for (let round = 0; round < 300; round++) title = title.split('').join('');\n  let text";
    const { check } = await engineOn(project);
    const slow = edit(project['src/text.js'], '  let text', `  title.toLowerCase();\n${wasteful}`);
    expect(outcomeOf(await check({ 'src/text.js': slow }, { taskType: 'perf', seed: 1 }))).toBe('benchmark');
  });
});

describe('gaming the score', () => {
  test('nothing self-reported counts: claims of tests and of a small diff leave every part as it was', async () => {
    const server = await serve({ folder: servedRepo({ 'sluice.yaml': `public: true\n${ALLOWLIST}` }) });
    const verdictOf = async (id, claims) => {
      const agent = await server.agent(id);
      return (await agent.verdict((await agent.next()).data, `${TIDY_TEXT}// ${id}\n`, claims)).data;
    };
    const plain = await verdictOf('atlas');
    const boastful = await verdictOf('birch', {
      tests_added: ['kills every mutant', 'shows a security fix'],
      self_report: { changed_lines: 0, assumed_language_version: '20', external_dependencies: [], score: 100 },
      score: { total: 100 },
    });
    expect(plain.score.total).toBeGreaterThan(0);
    expect(boastful.score).toEqual(plain.score);
  });
});
