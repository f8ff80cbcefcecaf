import { expect, test } from 'vitest';
import { addCandidates } from '../support/candidates.js';
import { withRemote } from '../support/clones.js';
import { CONSOLE, FORM, serveConsole } from '../support/console.js';
import { servedRepo } from '../support/server.js';

test('decisions that reach two servers at once are each carried out once', async () => {
  const folder = servedRepo();
  const { env, clone, subjects } = withRemote(folder);
  const servers = [await serveConsole({ folder }), await serveConsole({ folder: clone(), env })];
  const rivals = await addCandidates(folder, [{}, {}]);

  const approve = async (server, id) => {
    const { content_id } = (await server.admin(`/candidates/${id}`)).data;
    return server.admin(`/candidates/${id}/approve`, { content_id });
  };
  const answers = await Promise.all(servers.map((server, index) => approve(server, rivals[index])));
  expect(answers.map(({ outcome }) => outcome).sort()).toEqual(['200 ok', '409 not_done']);
  expect(answers.find(({ ok }) => !ok).error.message).toContain('Another candidate was approved');

  const winner = answers.find(({ ok }) => ok).data.subject_id;
  const undone = await Promise.all(servers.map((server) => server.admin(`/candidates/${winner}/rollback`, {})));
  expect(undone.map(({ data }) => data.status)).toEqual(['rolled_back', 'rolled_back']);
  expect(subjects()).toEqual(['Revert "Refactor src/text.js"', 'Refactor src/text.js', 'Start']);

  // One form, whose two copies a proxy hands to different servers.
  const { cookie, form_key } = await servers[0].session();
  const headers = { ...FORM, cookie, host: new URL(servers[0].url).host };
  const body = String(new URLSearchParams({ form_key, page_id: 'page_1', name: 'ann' }));
  const pages = await Promise.all(servers.map((server) => server.call(`${CONSOLE}/admins`, { body, headers })));
  const [token, again] = pages.map(({ text }) => text.match(/class="secret">(\w+)</)?.[1]);
  expect([again, (await servers[1].admin('/queue', undefined, token)).status]).toEqual([token, 200]);

  const actions = (await servers[1].audit()).map(({ action }) => action);
  expect(actions.filter((action) => /^(approve|rollback|add_admin)$/.test(action))).toEqual([
    'add_admin',
    'rollback',
    'approve',
  ]);
});
