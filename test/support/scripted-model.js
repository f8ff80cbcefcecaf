import { onTestFinished } from 'vitest';
import { startScriptedModel } from '../../scripts/support/scripted-model.js';

export { call } from '../../scripts/support/scripted-model.js';

/** A scripted model that is closed when the test ends. */
export async function scriptedModel(script, options) {
  const server = await startScriptedModel(script, options);
  onTestFinished(server.close);
  return server;
}
