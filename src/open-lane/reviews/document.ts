import type { OpenLaneTaskType } from '../../config/repo-config.ts';
import { CHALLENGE_TYPES } from '../../engine/challenges/types.ts';
import type { ReviewTask } from '../../store/tables/tournaments.ts';
import { languageNameOf } from '../files/offered-files.ts';
import type { ListedFile } from '../files/tip.ts';
import { CSV_HEADER } from './columns.ts';
import { RUBRIC } from './prompt.ts';

export interface Side {
  /** A candidate's id, `incumbent`, or a calibration pair's `sound` or `defective`. Never shown. */
  is: string;
  source: string;
  tests?: string | null;
  explanation?: string | null;
}

/** All that a review task is made from, whether it is real or calibration. */
export interface Exhibit {
  kind: ReviewTask['kind'];
  challengeId: string;
  pairKey: string;
  file: ListedFile;
  taskType: OpenLaneTaskType;
  sides: [Side, Side];
}

/** A mark or a line ending that only the incumbent has would give it away. */
const plain = (text: string) =>
  `${text
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n')
    .trimEnd()}\n`;

const shown = (id: string, { source, tests, explanation }: Side) => ({
  id,
  source: plain(source),
  tests: tests ? plain(tests) : null,
  explanation: explanation ?? null,
  untrusted_text: true as const,
});

/** A pair as reviewers get it. Nothing in it depends on the kind. */
export function pairDocument(task: ReviewTask, { file, taskType, sides }: Exhibit) {
  const { goal, constraints } = CHALLENGE_TYPES[taskType];
  return {
    review_task_id: task.id,
    challenge_id: task.challenge_id,
    task: {
      task_type: taskType,
      path: file.path,
      language: languageNameOf(file.path),
      goal: [goal, file.goal].filter(Boolean).join(' '),
      constraints,
    },
    candidate_a: shown(task.alias_a, sides[0]),
    candidate_b: shown(task.alias_b, sides[1]),
    rubric: RUBRIC,
    csv_header: CSV_HEADER,
    expires_at: task.expires_at,
  };
}

export type PairDocument = ReturnType<typeof pairDocument>;
