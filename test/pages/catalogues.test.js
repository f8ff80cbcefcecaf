import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ENGLISH } from '../../src/server/portal/en.ts';
import { LANGUAGES } from '../../src/server/portal/languages.ts';

const FOLDER = new URL('../../src/server/portal/', import.meta.url);

/** What a translation must keep. */
const shapeOf = (message) => ({ fixed: message.match(/`[^`]+`|\{\w+\}/g)?.sort(), lines: message.split('\n').length });

test.each(Object.keys(LANGUAGES).filter((tag) => tag !== 'en'))('the catalogue %s is complete', (tag) => {
  const { words } = LANGUAGES[tag];
  expect(Object.keys(words)).toEqual(Object.keys(ENGLISH));
  for (const [key, message] of Object.entries(ENGLISH)) {
    expect(shapeOf(words[key]), key).toEqual(shapeOf(message));
    expect([message, ''], key).not.toContain(words[key].trim());
  }
});

test('the pages use every message', () => {
  const pages = readdirSync(FOLDER).map((name) => readFileSync(new URL(name, FOLDER), 'utf8'));
  expect(new Set(pages.join('\n').match(/(?<=\bwords\.)\w+/g))).toEqual(new Set(Object.keys(ENGLISH)));
});
