import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keyOf } from '../../support/digest.ts';
import { PACKAGE_ROOT } from '../../support/package.ts';
import type { Api } from '../context.ts';

const FOLDER = join(PACKAGE_ROOT, 'assets');
const read = (...path: string[]) => readFileSync(join(FOLDER, ...path), 'utf8');

/** The address changes with the contents, so a browser may keep a copy for good. */
function asset(name: string, type: string, text: string) {
  return { path: `/assets/${name}`, url: `/assets/${name}?v=${keyOf(text).slice(0, 10)}`, type, text };
}

const styles = readdirSync(join(FOLDER, 'styles')).sort();

export const ASSETS = {
  /** Every file in assets/styles, in the order of their names. */
  stylesheet: asset('sluice.css', 'text/css', styles.map((name) => read('styles', name)).join('\n')),
  follow: asset('follow.js', 'text/javascript', read('follow.js')),
  icon: asset('icon.svg', 'image/svg+xml', read('icon.svg')),
};

export function addAssets(api: Api): void {
  for (const { path, type, text } of Object.values(ASSETS)) {
    const headers = { 'Content-Type': `${type}; charset=utf-8`, 'Cache-Control': 'max-age=31536000, immutable' };
    api.get(path, (c) => c.body(text, 200, headers));
  }
}
