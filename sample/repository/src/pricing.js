/**
 * @typedef {object} Line
 * @property {number} price For one copy, in pence.
 * @property {number} quantity
 * @property {boolean} [used] Second-hand books are never discounted.
 */

export const FREE_POSTAGE_FROM = 2500;

/**
 * The percentage taken off a line. Book clubs and schools buy in fives and twenties.
 * @param {Line} line
 * @param {boolean} [member]
 * @returns {number}
 */
export function discountFor(line, member = false) {
  let percent = 0;
  if (!line.used) {
    if (line.quantity >= 20) {
      percent = 20;
    } else {
      if (line.quantity >= 5) {
        percent = 10;
      } else {
        percent = 0;
      }
    }
    if (member) {
      percent = percent + 5;
    }
  }
  return percent;
}

/**
 * What a basket's books cost, in pence. Each line is rounded down, in the customer's favour.
 * @param {Line[]} lines
 * @param {boolean} [member]
 * @returns {number}
 */
export function subtotal(lines, member = false) {
  let sum = 0;
  for (let i = 0; i < lines.length; i++) {
    const l = lines[i];
    if (!Number.isInteger(l.quantity) || l.quantity < 1) {
      throw new RangeError('A quantity is a whole number from 1.');
    }
    const tmp = l.price * l.quantity * (100 - discountFor(l, member));
    sum = sum + Math.floor(tmp / 100);
  }
  return sum;
}

/**
 * @param {number} amount The subtotal, in pence.
 * @param {number} copies
 * @returns {number}
 */
export function postage(amount, copies) {
  if (copies === 0 || amount >= FREE_POSTAGE_FROM) return 0;
  return Math.min(280 + (copies - 1) * 60, 520);
}

/**
 * @param {number} pence Negative for a refund.
 * @returns {string}
 */
export function formatPrice(pence) {
  const size = Math.abs(pence);
  const pounds = String(Math.floor(size / 100)).replace(/\B(?=(\d{3})+$)/g, ',');
  return `${pence < 0 ? '-' : ''}£${pounds}.${String(size % 100).padStart(2, '0')}`;
}
