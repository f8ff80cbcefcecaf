export const CALIBRATION = {
  right: 2,
  /** Also for a tie, and for a pair that was left to expire. */
  wrong: -4,
  /** The balance from which a reviewer gets real pairs. */
  admission: 16,
  /** Of this many pairs for an admitted reviewer, one is calibration. */
  oneIn: 5,
} as const;

export function isAdmitted({ calibration, reviewPoints }: { calibration: number; reviewPoints: number }): boolean {
  return calibration >= CALIBRATION.admission && reviewPoints >= 0;
}
