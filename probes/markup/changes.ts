import { parse } from 'parse5';
import type { Problem } from '../../src/engine/formats/protocol.ts';
import { cut } from '../shared/answers.ts';
import { activitiesOf, attributeOf, type Element, elementsOf, textIn } from '../shared/html.ts';
import { inContext, isWholePage } from './page.ts';

const CONTROL = /^(input|select|textarea|button)$/;
const FIXED_VALUE = /^(hidden|checkbox|radio)$/i;

/** What a page's forms send, where and how, each as the end of a sentence. */
function submissionsOf(elements: readonly Element[]): Set<string> {
  return new Set(
    elements.flatMap((element) => {
      const said = (name: string) => attributeOf(element, name)?.trim() || undefined;
      const { tagName } = element;
      const [address, method] = [said('action') ?? said('formaction'), said('method') ?? said('formmethod')];
      const encoding = said('enctype') ?? said('formenctype');
      const name = CONTROL.test(tagName) ? said('name') : undefined;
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
function submissionChanges(before: ReadonlySet<string>, after: ReadonlySet<string>): Problem[] {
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

const ACTIVE = /^(script|iframe|frame|object|embed|applet|base)$/;
const MEDIA = /^(img|video|audio|source|iframe|embed)$/;

/** The share of a page's text that rewording may cost, and the share whose loss is no longer a question. */
const TEXT_LOSS = { doubt: 0.25, fault: 0.5, leastLetters: 20 };

function isPerceived(element: Element): boolean {
  const has = (name: string) => attributeOf(element, name) !== undefined;
  const isHidden =
    has('hidden') ||
    has('inert') ||
    attributeOf(element, 'aria-hidden') === 'true' ||
    /display\s*:\s*none|visibility\s*:\s*hidden/i.test(attributeOf(element, 'style') ?? '');
  return !isHidden && !/^(script|style|template|noscript)$/.test(element.tagName);
}

function inventoryOf(text: string) {
  const root = parse(isWholePage(text) ? text : inContext(text), { sourceCodeLocationInfo: true });
  const [all, perceived] = [elementsOf(root), elementsOf(root, isPerceived)];
  const leadsAway = (url?: string) => url !== undefined && !/^(#?$|javascript:)/i.test(url.trim());
  const targets = (elements: Element[], name: string) =>
    elements.map((each) => attributeOf(each, name)).filter(leadsAway);
  const isDecoration = (each: Element) =>
    attributeOf(each, 'alt') === '' && attributeOf(each, 'aria-hidden') === 'true';
  return {
    letters: textIn(root, isPerceived).replace(/\s/g, '').length,
    controls: perceived.filter(({ tagName }) => CONTROL.test(tagName) || tagName === 'a').length,
    shown: new Set([
      ...targets(perceived, 'href'),
      ...targets(
        perceived.filter(({ tagName }) => MEDIA.test(tagName)),
        'src',
      ),
    ]),
    decorations: new Set(targets(all.filter(isDecoration), 'src')),
    submissions: submissionsOf(all),
    activities: all.flatMap((element) =>
      activitiesOf(element, ACTIVE).map((activity) => ({ ...activity, line: element.sourceCodeLocation?.startLine })),
    ),
  };
}

type Inventory = ReturnType<typeof inventoryOf>;

function losses(before: Inventory, after: Inventory): Problem[] {
  const loss = (what: string, weight: Problem['weight'] = 'fault'): Problem => ({
    rule: 'content_removed',
    weight,
    message: `${what} gone, or hidden from assistive technology.`,
    mend: 'Make the content accessible, and keep it.',
    identity: what,
  });
  const lostLetters = before.letters - after.letters;
  const share = lostLetters / before.letters;
  const isTextLost = share > TEXT_LOSS.doubt && (lostLetters >= TEXT_LOSS.leastLetters || after.letters === 0);
  return [
    ...[...before.shown].flatMap((url) =>
      after.shown.has(url) || after.decorations.has(url) ? [] : loss(`The link or image ${cut(url ?? '')} is`),
    ),
    ...(after.controls < before.controls
      ? [loss(`Of ${before.controls} links and controls, ${before.controls - after.controls} are`, 'doubt')]
      : []),
    ...(isTextLost
      ? [loss(`${Math.round(share * 100)}% of the text is`, share > TEXT_LOSS.fault ? 'fault' : 'doubt')]
      : []),
  ];
}

/** Keyboard support may need a handler or an edit to a script, so those are for a person to read. */
function newActivities(before: Inventory, after: Inventory): Problem[] {
  const count = ({ activities }: Inventory, what: string) => activities.filter((each) => each.what === what).length;
  const known = new Set(before.activities.map(({ identity }) => identity));
  const added = after.activities.filter(({ identity }) => !known.has(identity));
  return added.map(({ kind, what, identity, line }): Problem => {
    const isEdit = count(after, what) <= count(before, what);
    const weight = kind === 'handler' || isEdit ? 'doubt' : 'fault';
    const message = `It ${isEdit ? 'alters' : 'adds'} ${what}, which no gate examines.`;
    return { rule: 'active_html', weight, message, mend: 'Prefer HTML that needs no script.', identity, line };
  });
}

/** What a fix must not do: win by taking content away, bring script with it, or alter what a form sends. */
export function changesBetween(earlier: string, text: string): Problem[] {
  const [before, after] = [inventoryOf(earlier), inventoryOf(text)];
  return [
    ...losses(before, after),
    ...newActivities(before, after),
    ...submissionChanges(before.submissions, after.submissions),
  ];
}
