const DAY = 24 * 60 * 60 * 1000;

/** The post is collected at this hour, UTC. */
const COLLECTION_HOUR = 15;

/** The shop is shut on these days of every year, as month and day. */
const SHUT = ['01-01', '12-25', '12-26'];

/**
 * @param {Date} date
 * @returns {boolean}
 */
export function isWorkingDay(date) {
  if (date.getUTCDay() === 0) return false;
  if (date.getUTCDay() === 6) return false;
  for (let i = 0; i < SHUT.length; i++) {
    if (date.toISOString().slice(5, 10) === SHUT[i]) return false;
  }
  return true;
}

/**
 * The day on which an order leaves the shop.
 * @param {Date} orderedAt
 * @returns {string} As YYYY-MM-DD.
 */
export function dispatchDay(orderedAt) {
  let date = orderedAt;
  if (date.getUTCHours() >= COLLECTION_HOUR) date = new Date(date.getTime() + DAY);
  while (!isWorkingDay(date)) {
    date = new Date(date.getTime() + DAY);
  }
  return date.toISOString().slice(0, 10);
}

/**
 * The day on which an order should arrive.
 * @param {Date} orderedAt
 * @param {'first' | 'second'} [service]
 * @returns {string} As YYYY-MM-DD.
 */
export function deliveryDay(orderedAt, service = 'second') {
  let date = new Date(dispatchDay(orderedAt));
  let left = service === 'first' ? 1 : 3;
  while (left > 0) {
    date = new Date(date.getTime() + DAY);
    if (isWorkingDay(date)) left -= 1;
  }
  return date.toISOString().slice(0, 10);
}
