import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Slugger from 'github-slugger';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';

const MANUAL = readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? join('docs', name) : []));

const tokensOf = (page) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {});

function anchorsOf(page) {
  const slugger = new Slugger();
  const headings = tokensOf(page).filter((_, index, all) => all[index - 1]?.type === 'heading_open');
  return headings.map(({ children }) => slugger.slug(children.map(({ content }) => content).join('')));
}

function linksOf(page) {
  return tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((link) => !URL.canParse(link))
    .map((link) => {
      const [path, anchor] = link.split('#');
      return { path: path ? join(dirname(page), path) : page, anchor };
    });
}

test.each(['README.md', 'CHANGELOG.md', ...MANUAL])('every link in %s leads somewhere', (page) => {
  const leads = ({ path, anchor }) => existsSync(path) && (!anchor || anchorsOf(path).includes(anchor));
  expect(linksOf(page).filter((link) => !leads(link))).toEqual([]);
});

test('the index lists every page of the manual', () => {
  const listed = linksOf('docs/README.md').map(({ path }) => path);
  expect(MANUAL.filter((page) => !listed.includes(page))).toEqual(['docs/README.md']);
});
