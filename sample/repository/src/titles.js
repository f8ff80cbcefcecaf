/**
 * The part of a book's address that comes from its title.
 * @param {string} title
 * @param {number} [max] The most characters that it may have.
 * @returns {string}
 */
export function slug(title, max = 60) {
  let s = title.normalize('NFD');
  s = s.replace(/\p{Mark}/gu, '');
  s = s.toLowerCase();
  s = s.replace(/['’]/g, '');
  s = s.replace(/&/g, ' and ');
  s = s.replace(/[^a-z0-9]+/g, '-');
  s = s.replace(/^-/, '');
  if (s.length > max) {
    s = s.slice(0, max);
  }
  s = s.replace(/-$/, '');
  return s;
}

/**
 * A title as it is shelved: "The Moonstone" stands under M.
 * @param {string} title
 * @returns {string}
 */
export function shelfTitle(title) {
  const match = /^(the|an?)\s+(.+)$/i.exec(title.trim());
  return match ? `${match[2]}, ${match[1]}` : title.trim();
}

/**
 * The authors as they are printed under a title. More than three are cut short.
 * @param {string[]} authors
 * @returns {string}
 */
export function byline(authors) {
  if (authors.length === 0) return 'Anonymous';
  if (authors.length === 1) return authors[0];
  if (authors.length > 3) return `${authors[0]} and others`;
  return `${authors.slice(0, -1).join(', ')} and ${authors.at(-1)}`;
}
