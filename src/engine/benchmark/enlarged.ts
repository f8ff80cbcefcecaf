import type { Case } from '../calls/protocol.ts';
import { isTagged, transform, type Value } from '../calls/value.ts';

const ITEMS = 500;

const isFilledList = (value: Value) => isTagged(value) && value.kind === 'list' && !!value.items?.length;

/** A copy of an item that equals no other, since a list of repeats is as quick to search as a short one. */
const numbered = (item: Value, index: number): Value =>
  transform(item, (part) => (typeof part === 'string' ? part + index : typeof part === 'number' ? part + index : part));

/**
 * The case with its lists made long; undefined if it has none. A better algorithm often loses on three items,
 * and the search makes few inputs that are larger.
 */
export function enlarged({ calls, seed }: Case): Case | undefined {
  if (!calls.some(({ args }) => args.some(isFilledList))) return undefined;
  const grown = (value: Value): Value => {
    if (!isTagged(value) || !isFilledList(value) || value.variant) return value;
    const { items = [] } = value;
    return {
      ...value,
      items: Array.from({ length: ITEMS }, (_, index) => numbered(items[index % items.length] ?? null, index)),
    };
  };
  return { seed, calls: calls.map((call) => ({ ...call, args: call.args.map(grown) })) };
}
