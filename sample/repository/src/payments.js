/**
 * A card's number as it is printed on a receipt.
 * @param {string} number
 * @returns {string}
 */
export function maskCard(number) {
  const digits = number.replace(/\D/g, '');
  if (digits.length < 12) throw new RangeError('A card number has twelve digits or more.');
  return `•••• ${digits.slice(-4)}`;
}
