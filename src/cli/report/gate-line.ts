import type { GateResult, GateStatus } from '../../engine/report.ts';
import { oneLine } from '../../support/text.ts';
import type { Colours } from '../colours.ts';
import { duration, hang, wrap } from '../layout.ts';
import type { Look } from '../output.ts';

export const MARKS: Record<GateStatus, { sign: string; colour: keyof Colours }> = {
  passed: { sign: '✓', colour: 'green' },
  failed: { sign: '✗', colour: 'red' },
  inconclusive: { sign: '?', colour: 'yellow' },
  skipped: { sign: '–', colour: 'dim' },
  error: { sign: '!', colour: 'red' },
};

export const mark = (status: GateStatus, look: Look): string => look[MARKS[status].colour](MARKS[status].sign);

const NAME_WIDTH = 15;
const TIME_WIDTH = 7;

export function gateLines(result: GateResult, look: Look): string[] {
  const time = duration(result.duration_ms).padStart(TIME_WIDTH);
  const label = `  ${mark(result.status, look)} ${result.gate.padEnd(NAME_WIDTH)} ${look.dim(time)}  `;
  const width = 7 + NAME_WIDTH + time.length;
  return hang(label, width, wrap(oneLine(result.summary, 300), look, width));
}
