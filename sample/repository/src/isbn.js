/**
 * An ISBN as it is stored: no label, hyphens or spaces.
 * @param {string} text
 * @returns {string}
 */
export function normalise(text) {
  return text
    .toUpperCase()
    .replace(/^\s*ISBN(-1[03])?:?/, '')
    .replace(/[\s-]/g, '');
}

/**
 * Whether the text is an ISBN of ten or thirteen digits whose check digit is right.
 * @param {string} text
 * @returns {boolean}
 */
export function isValid(text) {
  const isbn = normalise(text);
  if (/^\d{9}[\dX]$/.test(isbn)) {
    let sum = 0;
    for (let i = 0; i < 10; i++) {
      sum += (isbn[i] === 'X' ? 10 : Number(isbn[i])) * (10 - i);
    }
    return sum % 11 === 0;
  } else if (/^97[89]\d{10}$/.test(isbn)) {
    let sum = 0;
    for (let i = 0; i < 12; i++) {
      sum += Number(isbn[i]) * (i % 2 === 0 ? 1 : 3);
    }
    return (10 - (sum % 10)) % 10 === Number(isbn[12]);
  } else {
    return false;
  }
}

/**
 * @param {string} text An ISBN of either length.
 * @returns {string}
 */
export function toIsbn13(text) {
  if (!isValid(text)) throw new RangeError(`Not an ISBN: ${text}`);
  const isbn = normalise(text);
  if (isbn.length === 13) return isbn;
  const stem = `978${isbn.slice(0, 9)}`;
  let sum = 0;
  for (let i = 0; i < 12; i++) {
    sum += Number(stem[i]) * (i % 2 === 0 ? 1 : 3);
  }
  return stem + ((10 - (sum % 10)) % 10);
}
