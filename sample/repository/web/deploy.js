// node web/deploy.js SITES, with CHANNEL, COMMIT and TREE from Sluice.
import { cpSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [sites] = process.argv.slice(2);
const { CHANNEL, COMMIT, TREE } = process.env;

cpSync(TREE, join(sites, COMMIT), { recursive: true, force: false });
// A rename, so that the server never reads half a name.
writeFileSync(join(sites, `${CHANNEL}.next`), COMMIT);
renameSync(join(sites, `${CHANNEL}.next`), join(sites, CHANNEL));
