import { expect, test } from 'vitest';
import { beginExamination } from '../../src/cli/doctor/examination.ts';
import { examineModels } from '../../src/cli/doctor/models.ts';
import { readSettings } from '../../src/config/settings.ts';
import { scriptedModel } from '../support/scripted-model.js';

async function diagnose(models) {
  const examination = beginExamination();
  await examineModels(examination, { models }, readSettings({}), () => {});
  return examination.diagnoses.map(({ status, summary, mend = '' }) => `${status}: ${summary} ${mend}`);
}

const ollama = ({ step = { text: 'Ready.' }, tools = true, context = 32_768, vram = 100, version = '0.13.0' }) =>
  scriptedModel(() => step, {
    routes: {
      '/api/show': { capabilities: tools ? ['tools'] : [], model_info: { 'llama.context_length': context } },
      '/api/version': { version },
      '/api/ps': { models: [{ name: 'scripted:latest', size: 100, size_vram: vram }] },
    },
  });

test.each(['ollama', 'openai', 'anthropic'])('a sound %s model is tried once for all its roles', async (provider) => {
  const server = await ollama({});
  expect(await diagnose({ default: server.entry(provider) })).toEqual([
    expect.stringMatching(/^ok: .* for dev, qa, contributor, reviewer/),
  ]);
  expect(server.requests).toHaveLength(1);
});

test.each([
  [{ step: { status: 404, error: 'model not found' } }, /^failed: .*not found.*ollama pull scripted/],
  [{ tools: false }, /^failed: scripted lacks tool support/],
  [{ step: { status: 400, error: 'scripted does not support tools' } }, /^failed: scripted lacks tool support/],
  [{ context: 4096 }, /^warning: .*too small/],
  [{ context: 20_000 }, /^warning: .*context: 20000/],
  [{ vram: 0 }, /^warning: scripted runs on the CPU/],
  [{ vram: 60 }, /^warning: scripted runs 40% on the CPU/],
  [{ version: '0.9.9' }, /^failed: Ollama 0.9.9 cuts/],
])('reports %j', async (state, line) => {
  expect((await diagnose({ default: (await ollama(state)).entry() })).at(-1)).toMatch(line);
});

test('house agents need no tools, and a missing key is named', async () => {
  const entry = (await ollama({ tools: false })).entry();
  expect(await diagnose({ contributor: entry, reviewer: { ...entry, key_env: 'SLUICE_TEST_UNSET' } })).toEqual([
    expect.stringMatching(/^ok/),
    expect.stringMatching(/^failed: SLUICE_TEST_UNSET.* is not set/),
  ]);
});
