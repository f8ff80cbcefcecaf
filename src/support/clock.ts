export type Clock = () => Date;

export const systemClock: Clock = () => new Date();

/** Times are kept as ISO 8601 text in UTC, which sorts as the times do. */
export function secondsAfter(time: string, seconds: number): string {
  return new Date(Date.parse(time) + seconds * 1000).toISOString();
}
