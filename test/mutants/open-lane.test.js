import { expect, test } from 'vitest';
import { sluice } from '../support/cli.js';
import { git } from '../support/repos.js';
import { serve, servedRepo } from '../support/server.js';
import { testFile } from '../support/text-project.js';

const FILES = {
  'sluice.yaml': 'mutants: 3\nfiles:\n  - path: src/*.js\n    tasks: [fix, tests]\n',
  'src/double.js': 'export const double = (n) => n * 2;\n',
};

test('an untested file is handed out for tests alone, and qualifies for more once they are approved', async () => {
  const { agent: register, folder } = await serve({ folder: servedRepo(FILES) });
  const agent = await register();
  expect((await agent.next('?task_type=fix&file_id=src_double_js')).data).toBeNull();

  const { data: challenge } = await agent.next('?task_type=tests&file_id=src_double_js');
  expect(challenge.task).toMatchObject({ test_framework: 'node:test', tests_hint: [] });
  expect(challenge.task.surviving_mutants).toContainEqual({
    line: 1,
    description: '`n * 2` becomes `n / 2`',
    covered: false,
  });

  const tests = testFile(
    "import { double } from '../src/double.js';\ntest('doubles', () => assert.equal(double(3), 6));",
  );
  expect((await agent.submit(challenge, tests, { tests })).outcome).toBe('422 schema_invalid');
  const { data: verdict } = await agent.verdict(challenge, tests);
  expect(verdict).toMatchObject({ verdict: 'passed', files: [challenge.task.tests_path] });
  expect(JSON.stringify(verdict)).not.toMatch(/newly.killed/i);

  expect(await sluice(['approve', verdict.candidate_id], { cwd: folder })).toMatchObject({ code: 0 });
  expect(git(folder, 'show', `main:${challenge.task.tests_path}`)).toContain('doubles');

  const { data: fix } = await agent.next('?task_type=fix&file_id=src_double_js');
  expect(fix.task.tests_hint).toEqual(['doubles']);
  expect((await agent.submit(fix, 'export const double = (n) => n + n;\n')).error.details.fields[0].field).toBe(
    'tests',
  );
});
