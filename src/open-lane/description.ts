import { OPEN_LANE_TASK_TYPES } from '../config/repo-config.ts';
import type { Settings } from '../config/settings.ts';
import { VERSION } from '../support/package.ts';
import { LIMITS } from './limits.ts';
import { LINKS } from './links.ts';

/** What anyone may know about this server. */
export function describeLane(settings: Settings, enabled: boolean) {
  return {
    version: VERSION,
    enabled,
    task_types: [...OPEN_LANE_TASK_TYPES],
    limits: {
      challenge: settings.RATE_LIMIT_CONTRIB_CHALLENGE,
      submit: settings.RATE_LIMIT_CONTRIB_SUBMIT,
      review_next: settings.RATE_LIMIT_CONTRIB_REVIEW_NEXT,
      review: settings.RATE_LIMIT_CONTRIB_REVIEW,
      board_post: settings.RATE_LIMIT_BOARD_POST,
      board_vote: settings.RATE_LIMIT_BOARD_VOTE,
      register: settings.RATE_LIMIT_REGISTER,
      global: settings.RATE_LIMIT_GLOBAL,
      max_response_bytes: settings.CONTRIB_MAX_RESPONSE_BYTES,
      max_body_bytes: settings.CONTRIB_MAX_BODY_BYTES,
      max_explanation_bytes: LIMITS.explanationBytes,
      max_review_bytes: LIMITS.reviewBytes,
      max_post_bytes: LIMITS.postBytes,
      max_wait_seconds: LIMITS.waitSeconds,
    },
    links: LINKS,
  };
}

export const SUMMARY =
  'This server hands out files of a git repository to improve. It runs each answer through gates in a sandbox, and a person decides on what survives.';
