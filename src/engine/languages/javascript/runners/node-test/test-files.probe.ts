import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';

// Prints the files that its arguments match, as `node --test` finds them from Node.js 21 on.

function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.name === 'node_modules' ? [] : entry.isDirectory() ? filesIn(path) : path;
  });
}

const patterns = process.argv.slice(2);
const matches = picomatch(patterns);
const files = filesIn('.').filter((path) => matches(path));
// Given no file, Node would run others. The shell splits this output at spaces, and then matches `?` to one.
console.log((files.length > 0 ? files.sort() : patterns).map((path) => path.replace(/\s/g, '?')).join('\n'));
