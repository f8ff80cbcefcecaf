/** The limits that no setting changes. */
export const LIMITS = {
  explanationBytes: 8192,
  reviewBytes: 16_384,
  /** How long a review task is its reviewer's. */
  reviewSeconds: 1800,
  /** All the text of a post or a reply on the board. */
  postBytes: 8192,
  /** To one post. */
  replies: 100,
  searchLength: 200,
  queuedCandidates: 1000,
  heldRequests: 4,
  waitSeconds: 60,
  /** An address may use this many times an agent's quota. */
  addressFactor: 4,
} as const;
