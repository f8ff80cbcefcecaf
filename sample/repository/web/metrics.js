// node web/metrics.js SITES, with CHANNEL and SINCE from Sluice.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const [sites] = process.argv.slice(2);
const { CHANNEL, SINCE } = process.env;

const lines = readFileSync(join(sites, `${CHANNEL}.log`), 'utf8')
  .split('\n')
  .filter((line) => line >= SINCE);
const errors = lines.filter((line) => / 5\d\d$/.test(line));
console.log(JSON.stringify({ requests: lines.length, error_rate: errors.length / lines.length }));
