import { expect, test } from 'vitest';
import { remoteVenue } from '../../src/house/remote.ts';
import { interrupted } from '../../src/house/work.ts';
import { newFolder } from '../support/repos.js';

test('an interruption is not blamed on the server', async () => {
  const signal = AbortSignal.abort(interrupted());
  const visit = { url: 'http://127.0.0.1:0', model: 'm', role: 'reviewer', dataDir: newFolder(), signal };
  await expect(remoteVenue(visit)).rejects.toMatchObject({ message: 'It was interrupted.', origin: 'policy' });
});
