import axe from 'axe-core';
import { HtmlValidate, StaticConfigLoader } from 'html-validate/browser';
import { JSDOM, VirtualConsole } from 'jsdom';
import { parse } from 'parse5';
import type { Markup, MarkupQuestion } from '../../src/engine/formats/protocol.ts';
import { capped, listed, orInvalid } from '../shared/answers.ts';
import { elementsOf, textIn } from '../shared/html.ts';
import { serve } from '../shared/serve.ts';
import { changesBetween } from './changes.ts';
import { elementKey, type Page, pageOf } from './page.ts';

/** These need layout, and nothing is drawn. */
const VISUAL = ['color-contrast', 'link-in-text-block', 'target-size', 'scrollable-region-focusable'];

/** What only a whole page can be asked for. */
const OF_PAGES = [
  'region',
  'bypass',
  'document-title',
  'html-has-lang',
  'landmark-one-main',
  'page-has-heading-one',
  'aria-required-parent',
];

/** Every element outside a landmark breaks this, so a label that fixes one fault would add another. */
const ONCE_A_PAGE = 'region';

async function accessibilityProblems({ html, isWhole, isTemplate }: Page): Promise<Markup['problems']> {
  // Without `runScripts` and `resources`, the page runs and loads nothing.
  const dom = new JSDOM(html, { includeNodeLocations: true, virtualConsole: new VirtualConsole() });
  const off = [...VISUAL, ...(isWhole ? [] : OF_PAGES)];
  try {
    const { violations } = await axe.run(dom.window.document.documentElement, {
      rules: Object.fromEntries(off.map((id) => [id, { enabled: false }])),
      resultTypes: ['violations'],
      elementRef: true,
      selectors: false,
      iframes: false,
      preload: false,
    });
    return violations.flatMap(({ id, help, nodes }) =>
      nodes.slice(0, id === ONCE_A_PAGE ? 1 : undefined).flatMap(({ element, html: written }) => {
        if (!element || (isTemplate && /valid/.test(id) && written.includes('xxxx'))) return [];
        const name = element.localName;
        return {
          rule: 'accessibility',
          weight: 'fault' as const,
          message: `<${name}>: ${help} (axe-core ${id}).`,
          element: `<${name}> breaks axe-core's ${id}`,
          identity: `${id} ${id === ONCE_A_PAGE ? '' : elementKey(name, (each) => element.getAttribute(each))}`,
          line: dom.nodeLocation(element)?.startLine,
        };
      }),
    );
  } finally {
    dom.window.close();
  }
}

const validator = new HtmlValidate(new StaticConfigLoader({ root: true, extends: ['html-validate:standard'] }));

/** Rules about what a template fills in, or writes in only one of its branches. */
const UNSURE_IN_TEMPLATES =
  /^(attribute-allowed-values|no-dup-id|no-dup-attr|valid-id|valid-autocomplete|no-multiple-main)$/;

async function validityProblems({ html, isTemplate }: Page): Promise<Markup['problems']> {
  const { results } = await validator.validateString(html);
  return results
    .flatMap(({ messages }) => messages)
    .filter(({ severity, ruleId }) => severity === 2 && !(isTemplate && UNSURE_IN_TEMPLATES.test(ruleId)))
    .map(({ ruleId, message, line }) => ({
      rule: 'invalid_html',
      weight: 'fault',
      message: `${message.replace(/\.$/, '')} (html-validate ${ruleId}).`,
      element: `an element breaks html-validate's ${ruleId}`,
      identity: `${ruleId} ${message}`,
      line,
    }));
}

const ORIGIN = /(?:\bhttps?:|(?<![\w:/]))[/\\]{2}[\w-][^\s"'()/\\?#]{0,200}/gi;

/** The origins that attributes and style sheets name. A namespace is never fetched. */
function originsIn(html: string): string[] {
  const texts = elementsOf(parse(html)).flatMap((element) => [
    ...element.attrs.filter(({ name, prefix }) => !/^xmlns/.test(prefix ?? name)).map(({ value }) => value),
    element.tagName === 'style' ? textIn(element) : '',
  ]);
  return listed(texts.flatMap((text) => text.match(ORIGIN) ?? []));
}

void serve<MarkupQuestion>(({ text, earlier }) =>
  orInvalid(async (): Promise<Markup> => {
    const page = pageOf(text);
    const problems = [...(await accessibilityProblems(page)), ...(await validityProblems(page))];
    const changes = earlier === undefined ? [] : changesBetween(earlier, text);
    return { status: 'parsed', problems: capped(problems), changes: capped(changes), urls: originsIn(page.html) };
  }),
);
