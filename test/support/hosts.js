/** A base and a change to it, for calls by the plain host in a project that need have no tests. */
export async function versionsOn(base, files = [], earlier = []) {
  const facts = { setup: { credentials: [] } };
  return { suite: { workspace: await base.workspace(), facts, testFiles: [], launch: {} }, files, earlier };
}
