import type { Parameter, Signature } from '../../languages/analysis.ts';

export interface Mismatch {
  rule: string;
  /** Follows the name of the function in a sentence. */
  says: string;
  mend: string;
}

const RESULTS = {
  plain: 'a plain value',
  promise: 'a promise',
  generator: 'a generator',
  'async generator': 'an async generator',
};

const label = ({ name }: Parameter, index: number) => (name ? `\`${name}\`` : `number ${index + 1}`);

function lostValues(before: Parameter, after: Parameter): string[] {
  const { accepts } = after;
  if (!accepts) return [];
  return (before.accepts ?? [])
    .filter((value) => !accepts.includes(value) && !accepts.includes(value.split(':')[0] ?? ''))
    .map((value) => (value.startsWith('string:') ? `'${value.slice('string:'.length)}'` : value.replace(/^\w+:/, '')));
}

function compareParameter(
  before: Parameter | undefined,
  after: Parameter | undefined,
  index: number,
  namesArePublic: boolean,
): Mismatch | undefined {
  if (!after) {
    if (!before || before.isIgnored) return undefined;
    const says = `no longer takes the parameter ${label(before, index)}`;
    return { rule: 'parameter_removed', says, mend: 'Keep the parameter.' };
  }
  const name = label(after, index);
  if (after.need === 'required' && (!before || before.need === 'optional')) {
    const says = before
      ? `now requires the parameter ${name}, which was optional`
      : `has a new required parameter ${name}`;
    return { rule: 'parameter_required', says, mend: 'Give the parameter a default value.' };
  }
  if (!before) return undefined;
  if (!before.isPositional && after.isPositional) {
    const says = `no longer takes the parameter ${label(before, index)} by name`;
    return { rule: 'parameter_renamed', says, mend: 'Keep it so that callers may name it.' };
  }
  if (namesArePublic && !before.isPositional && before.name !== after.name) {
    const says = `renames the parameter ${label(before, index)} to ${name}`;
    return { rule: 'parameter_renamed', says, mend: 'Keep the name: callers may use it.' };
  }
  const lost = lostValues(before, after);
  if (lost.length === 0) return undefined;
  const says = `no longer accepts ${lost.slice(0, 5).join(' or ')} for the parameter ${name}`;
  return { rule: 'parameter_narrowed', says, mend: 'Keep accepting what it accepted.' };
}

/** A parameter that is passed by name may stand anywhere. */
function compareKeywords({ keywords: old = [] }: Signature, after: Signature): Mismatch | undefined {
  const { keywords = [] } = after;
  const rest = keywords.find(({ need }) => need === 'rest');
  const named = [...keywords, ...after.parameters.filter(({ isPositional }) => !isPositional)];
  const pairs = [
    ...old.map((each) => [each, (each.need !== 'rest' && named.find(({ name }) => name === each.name)) || rest]),
    ...keywords.filter(({ name }) => !old.some((each) => each.name === name)).map((each) => [undefined, each]),
  ];
  return pairs.map(([was, now], index) => compareParameter(was, now, index, false)).find(Boolean);
}

function compare(before: Signature, after: Signature, namesArePublic: boolean): Mismatch | undefined {
  if (before.result && after.result && before.result !== after.result) {
    const says = `now returns ${RESULTS[after.result]}, where it returned ${RESULTS[before.result]}`;
    return { rule: 'result_changed', says, mend: 'Keep its kind of result, and add a new function for the other.' };
  }
  for (let index = 0; index < Math.max(before.parameters.length, after.parameters.length); index++) {
    const [old, now] = [before.parameters[index], after.parameters[index]];
    if (now?.need === 'rest' || (old?.need === 'rest' && now)) break;
    if (!old && before.keywords?.some(({ name }) => name === now?.name)) continue;
    if (old && !now && after.keywords?.some(({ name }) => name === old.name)) {
      const says = `now takes the parameter ${label(old, index)} only by name`;
      return { rule: 'parameter_removed', says, mend: 'Keep it so that callers may pass it by position.' };
    }
    const mismatch = compareParameter(old, now, index, namesArePublic);
    if (mismatch) return mismatch;
  }
  return compareKeywords(before, after);
}

/** The first way in which a call that fits one of the old signatures fits none of the new ones. */
export function compareSignatures(
  before: Signature[],
  after: Signature[],
  namesArePublic: boolean,
): Mismatch | undefined {
  // Several overloads may share the calls of one old signature, so together they are compared as one.
  const candidates = after.length > 1 ? [...after, merged(after)] : after;
  for (const old of before) {
    const mismatches = candidates.map((now) => compare(old, now, namesArePublic));
    if (mismatches.length > 0 && !mismatches.includes(undefined)) return mismatches.at(-1);
  }
  return undefined;
}

function merged(overloads: Signature[]): Signature {
  const length = Math.max(...overloads.map(({ parameters }) => parameters.length));
  const parameters = Array.from({ length }, (_, index): Parameter => {
    const given = overloads.flatMap((overload) => overload.parameters[index] ?? []);
    const isRequired = given.length === overloads.length && given.every(({ need }) => need === 'required');
    const accepts = given.every((each) => each.accepts) ? given.flatMap((each) => each.accepts ?? []) : undefined;
    const need = given.some((each) => each.need === 'rest') ? 'rest' : isRequired ? 'required' : 'optional';
    return { name: given[0]?.name, need, accepts: accepts && !isRequired ? [...accepts, 'undefined'] : accepts };
  });
  return { parameters };
}
