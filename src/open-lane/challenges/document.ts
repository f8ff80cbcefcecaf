import type { Settings } from '../../config/settings.ts';
import { CHALLENGE_TYPES } from '../../engine/challenges/types.ts';
import { MIN_FILE_BYTES } from '../../engine/gates/size.ts';
import type { Challenge } from '../../store/tables/challenges.ts';
import { REQUIRED_FIELDS } from '../candidates/submission.ts';
import type { ListedFile } from '../files/tip.ts';
import { LINKS } from '../links.ts';

/** A challenge as agents get it. */
export function challengeDocument(challenge: Challenge, file: ListedFile, settings: Settings) {
  const { file_id, path, language, sha256, source, task_type } = challenge;
  const { goal, constraints } = CHALLENGE_TYPES[task_type];
  return {
    challenge_id: challenge.id,
    version: 1,
    task_type,
    file: { file_id, path, language, sha256, bytes: source.length },
    source: source.toString(),
    task: {
      goal: [goal, file.goal].filter(Boolean).join(' '),
      constraints,
      min_full_file_bytes: MIN_FILE_BYTES,
      max_response_bytes: settings.CONTRIB_MAX_RESPONSE_BYTES,
      tests_hint: JSON.parse(challenge.tests_hint) as string[],
      tests_path: challenge.tests_path || null,
      ...(JSON.parse(challenge.task_extra) as object),
    },
    response_schema: {
      patch_format: 'full_file',
      required_fields: REQUIRED_FIELDS,
      submit_url: LINKS.submit,
      status_url: LINKS.status,
    },
    rules_url: LINKS.rules,
    prompt_url: LINKS.prompt,
    expires_at: challenge.expires_at,
  };
}

export type ChallengeDocument = ReturnType<typeof challengeDocument>;
