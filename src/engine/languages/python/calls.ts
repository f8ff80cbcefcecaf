import type { Call } from '../../calls/protocol.ts';
import { needsOf } from '../../calls/sequences.ts';
import { kindOf } from '../../calls/value.ts';
import type { CallSupport } from '../call-support.ts';
import { callsProbe } from './launch.ts';
import { resultName, showValue } from './show-value.ts';

/** As the probe passes them: a name that ends in `=` takes only a keyword, and so does any after one that is left out. */
function showArguments({ args, names = [] }: Call): string {
  const [positional, keywords]: [string[], string[]] = [[], []];
  let hasGap = false;
  for (const [index, value] of args.entries()) {
    const name = names[index] ?? '';
    if (kindOf(value) === 'undefined') hasGap ||= !/[=*]$/.test(name);
    else if (name === '**') keywords.push(`**${showValue(value)}`);
    else if (name.endsWith('=') || (hasGap && name)) keywords.push(`${name.replace('=', '')}=${showValue(value)}`);
    else positional.push(showValue(value));
  }
  return [...positional, ...keywords].join(', ');
}

function showCall(call: Call): string {
  const callee = [...(call.on === undefined ? [] : [resultName(call.on)]), ...call.path].join('.');
  return call.how === 'get' ? callee : `${callee}(${showArguments(call)})`;
}

export const calls: CallSupport = {
  probe: callsProbe,
  showValue,
  showCalls(sequence) {
    const needed = new Set(sequence.flatMap(needsOf));
    return sequence.map((call, index) => {
      const waiting = call.wait ? `time.sleep(${call.wait / 1000}); ` : '';
      return `${waiting}${needed.has(index) ? `${resultName(index)} = ` : ''}${showCall(call)}`;
    });
  },
};
