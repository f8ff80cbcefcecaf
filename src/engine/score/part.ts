/** One part of a score before it is weighed: a value from 0 to 1, and why. */
export interface Rating {
  value: number;
  reason: string;
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
