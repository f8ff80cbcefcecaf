import { expect, test } from 'vitest';
import { beginExamination } from '../../src/cli/doctor/examination.ts';
import { examineModels } from '../../src/cli/doctor/models.ts';
import { readSettings } from '../../src/config/settings.ts';
import { call, scriptedModel } from '../support/scripted-model.js';

async function diagnose(models) {
  const examination = beginExamination();
  await examineModels(examination, { models }, readSettings({}), () => {});
  return examination.diagnoses.map(({ status, summary, mend = '' }) => `${status}: ${summary} ${mend}`);
}

const obedient = ({ turn }) => (turn === 1 ? call('get_word') : call('ready', { word: 'heron' }));

const ollama = ({ step, tools = true, context = 32_768, vram = 100, version = '0.13.0' }) =>
  scriptedModel((request) => step ?? obedient(request), {
    routes: {
      '/api/show': { capabilities: tools ? ['tools'] : [], model_info: { 'llama.context_length': context } },
      '/api/version': { version },
      '/api/ps': { models: [{ name: 'scripted:latest', size: 100, size_vram: vram }] },
    },
  });

test.each(['ollama', 'openai', 'anthropic'])(
  'a sound %s model finishes one tool loop for all its roles',
  async (provider) => {
    const server = await ollama({});
    expect(await diagnose({ default: server.entry(provider) })).toEqual([
      expect.stringMatching(/^ok: .* for dev, qa, contributor, reviewer/),
    ]);
    expect(server.requests).toHaveLength(2);
  },
);

test.each([
  [{ step: { status: 404, error: 'model not found' } }, /^failed: .*not found.*ollama pull scripted/],
  [{ tools: false }, /^failed: scripted lacks tool support/],
  [{ step: { status: 400, error: 'scripted does not support tools' } }, /^failed: scripted lacks tool support/],
  [{ step: { text: 'Ready.' } }, /^failed: a short tool loop was not finished.*without calling ready/],
  [{ context: 4096 }, /^warning: .*too small/],
  [{ context: 20_000 }, /^warning: .*context: 20000/],
  [{ vram: 0 }, /^warning: scripted runs on the CPU/],
  [{ vram: 60 }, /^warning: scripted runs 40% on the CPU/],
  [{ version: '0.9.9' }, /^failed: Ollama 0.9.9 cuts/],
])('reports %j', async (state, line) => {
  expect((await diagnose({ default: (await ollama(state)).entry() })).at(-1)).toMatch(line);
});

test('a server that refuses its own reply in the second turn is noticed', async () => {
  const server = await scriptedModel([obedient, { status: 400, error: 'Function call is missing a signature' }]);
  expect(await diagnose({ default: server.entry('openai') })).toEqual([
    expect.stringMatching(/^failed: .*missing a signature/),
  ]);
});

test('house agents need no tools, and a missing key is named', async () => {
  const entry = (await ollama({ tools: false })).entry();
  expect(await diagnose({ contributor: entry, reviewer: { ...entry, key_env: 'SLUICE_TEST_UNSET' } })).toEqual([
    expect.stringMatching(/^ok/),
    expect.stringMatching(/^failed: SLUICE_TEST_UNSET.* is not set/),
  ]);
});
