import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bookUrl } from '../src/links.js';
import { byline, shelfTitle, slug } from '../src/titles.js';

test('a slug joins words with hyphens', () => assert.equal(slug('North and South'), 'north-and-south'));
test('a slug has no accents', () => assert.equal(slug('Thérèse Raquin'), 'therese-raquin'));
test('a slug has no apostrophes', () => assert.equal(slug("Gulliver's Travels"), 'gullivers-travels'));
test('a long slug is cut', () => assert.equal(slug('Middlemarch', 6), 'middle'));

test('an article goes last on the shelf', () => assert.equal(shelfTitle('The Moonstone'), 'Moonstone, The'));
test('other titles are shelved as they are', () => assert.equal(shelfTitle('Anna Karenina'), 'Anna Karenina'));

test('one author stands alone', () => assert.equal(byline(['Homer']), 'Homer'));
test('two authors are joined', () => assert.equal(byline(['Beaumont', 'Fletcher']), 'Beaumont and Fletcher'));

test("a book's address has its ISBN and title", () => {
  const url = new URL(bookUrl({ title: 'Pride and Prejudice', isbn: '0141439513' }));
  assert.equal(url.pathname, '/books/9780141439518/pride-and-prejudice');
});
