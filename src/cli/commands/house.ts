import { type Command, InvalidArgumentError, Option } from 'commander';
import { isPlainAddress } from '../../config/models.ts';
import { OPEN_LANE_TASK_TYPES } from '../../config/repo-config.ts';
import { defineCommand, wholeNumber } from '../command.ts';
import type { ContributeOptions } from '../house/contribute.ts';
import type { HouseOptions } from '../house/session.ts';

function serverUrl(text: string): string {
  if (isPlainAddress(text)) return new URL(text).href.replace(/\/+$/, '');
  throw new InvalidArgumentError('It must be an http or https address, such as http://127.0.0.1:8080.');
}

const withServer = (command: Command) =>
  command
    .option('--url <u>', 'work at this server, as an ordinary agent', serverUrl)
    .option('--invite <code>', 'for a server that asks for one; needed once');

export const contributeCommand = withServer(
  defineCommand('contribute', {
    summary: 'Have your own model take a challenge, and mend its answer until the gates pass it.',
    examples: ['sluice contribute --task tests', 'sluice contribute --file src/slug.js --attempts 5'],
  })
    .option('--file <path>', 'this file (default: the one that has waited longest)')
    .addOption(new Option('--task <type>', 'this task type').choices(OPEN_LANE_TASK_TYPES))
    .option('--attempts <n>', 'the most tries', wholeNumber(50, 1), 3),
).action(async (options: ContributeOptions) => (await import('../house/contribute.ts')).runContribute(options));

export const reviewCommand = withServer(
  defineCommand('review', {
    summary: 'Have your own model judge the pairs that tournaments wait for.',
    examples: ['sluice review', 'sluice review --url http://127.0.0.1:8080'],
  }),
).action(async (options: HouseOptions) => (await import('../house/review.ts')).runReview(options));
