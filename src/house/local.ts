import { isOn } from '../admin/switches.ts';
import type { App } from '../app/app.ts';
import { type HouseLaneOptions, openHouseLane } from '../app/house.ts';
import type { Notice } from '../open-lane/files/qualifier.ts';
import { SluiceError } from '../support/errors.ts';
import { someOf } from '../support/text.ts';
import type { Venue } from './client.ts';

function whyNoWork(notices: Notice[]): SluiceError {
  const failed = notices.find((notice) => notice.type === 'failed');
  if (failed) return failed.error;
  const reasons = notices.flatMap((notice) =>
    notice.type === 'withheld' ? `${notice.path}${notice.line ? `:${notice.line}` : ''} (${notice.reason})` : [],
  );
  const needsTests = reasons.some((reason) => /no test loads it|when it is emptied/.test(reason));
  return new SluiceError(
    reasons.length > 0
      ? `Every file in question is withheld: ${someOf(reasons)}.`
      : 'The allowlist has no file that fits the request.',
    {
      origin: 'policy',
      mend: needsTests
        ? 'Give it tests first: sluice contribute --task tests'
        : 'List one under `files` in sluice.yaml, or name any source file with --task tests --file PATH.',
    },
  );
}

/** This repository, with no server. */
export async function localVenue(
  app: App,
  options: HouseLaneOptions,
  say: (text: string) => void,
): Promise<Venue & { close(): Promise<void> }> {
  const notices: Notice[] = [];
  const tell = (notice: Notice) => (notice.type === 'step' ? say(notice.text) : void notices.push(notice));
  return {
    ...(await openHouseLane(app, options, tell)),
    whyNoWork: () => whyNoWork(notices),
    async requireRunner() {
      if (await isOn(app, 'runner')) return;
      throw new SluiceError('The runner is off, so no candidate can be judged.', {
        origin: 'policy',
        mend: 'Run: sluice switch runner on',
      });
    },
  };
}
