import type { Problem } from '../../src/engine/formats/protocol.ts';
import { attributeOf, type Element } from '../shared/html.ts';
import { cut } from '../shared/problems.ts';

const FIELD = /^(input|select|textarea|button)$/;
const FIXED_VALUE = /^(hidden|checkbox|radio)$/i;

/** What a page's forms send, where and how, each as the end of a sentence. */
export function submissionsOf(elements: readonly Element[]): Set<string> {
  return new Set(
    elements.flatMap((element) => {
      const said = (name: string) => attributeOf(element, name)?.trim() || undefined;
      const { tagName } = element;
      const [address, method] = [said('action') ?? said('formaction'), said('method') ?? said('formmethod')];
      const encoding = said('enctype') ?? said('formenctype');
      const name = FIELD.test(tagName) ? said('name') : undefined;
      const value = FIXED_VALUE.test(said('type') ?? '') ? said('value') : undefined;
      return [
        address && !/^(#$|javascript:)/i.test(address) && `to ${cut(address)}`,
        method && !/^(get|dialog)$/i.test(method) && `by ${cut(method.toUpperCase())}`,
        encoding && !/urlencoded/i.test(encoding) && `as ${cut(encoding)}`,
        name && `the field "${cut(name)}"${value ? ` with the value "${cut(value)}"` : ''}`,
        tagName === 'option' && said('value') && `the choice "${cut(said('value') ?? '')}"`,
      ].filter((each) => typeof each === 'string');
    }),
  );
}

/** The server that reads a form is out of sight, so any change to what it gets is for a person to judge. */
export function submissionChanges(before: ReadonlySet<string>, after: ReadonlySet<string>): Problem[] {
  const only = (one: ReadonlySet<string>, other: ReadonlySet<string>, verb: string) =>
    [...one].filter((what) => !other.has(what)).map((what) => `A form ${verb} ${what}.`);
  return [...only(before, after, 'no longer sends'), ...only(after, before, 'now sends')].map((message) => ({
    rule: 'form_changed',
    weight: 'doubt',
    message,
    mend: 'Keep what the form sends as it is.',
    identity: message,
  }));
}
