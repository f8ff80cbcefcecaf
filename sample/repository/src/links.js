import { toIsbn13 } from './isbn.js';
import { slug } from './titles.js';

const SHOP_URL = process.env.SHOP_URL ?? 'https://books.example';

/**
 * @param {{ title: string, isbn: string }} book
 * @returns {string}
 */
export function bookUrl(book) {
  return new URL(`/books/${toIsbn13(book.isbn)}/${slug(book.title)}`, SHOP_URL).href;
}
