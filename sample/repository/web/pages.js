import { Script } from 'node:vm';
import { isValid, normalise } from '../src/isbn.js';
import { formatPrice, subtotal } from '../src/pricing.js';
import { slug } from '../src/titles.js';

// Visitors type anything, so the check runs under a time limit. It is built from the functions' own text,
// which no test of src/isbn.js knows: a helper that they come to call is missing here.
const isbnCheck = new Script(`(() => { ${normalise}; return (${isValid})(text); })()`);

const PAGES = {
  '/': () => 'A small bookshop. Try /price?copies=5, /slug?title=Emma or /isbn?text=0-306-40615-2.',
  '/price': (query) => formatPrice(subtotal([{ price: 899, quantity: Number(query.get('copies') ?? 1) }])),
  '/slug': (query) => slug(query.get('title') ?? ''),
  '/isbn': (query) =>
    isbnCheck.runInNewContext({ text: query.get('text') ?? '' }, { timeout: 5000 }) ? 'valid' : 'not valid',
};

/** The text at an address, if there is any. */
export const page = ({ pathname, searchParams }) => PAGES[pathname]?.(searchParams);
