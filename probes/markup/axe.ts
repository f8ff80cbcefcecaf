import axe from 'axe-core';
import { JSDOM, VirtualConsole } from 'jsdom';
import type { Markup } from '../../src/engine/formats/protocol.ts';
import { elementKey, type Page } from './page.ts';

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

/** Every element outside a landmark breaks this, so a label that mends one fault would add another. */
const ONCE_A_PAGE = 'region';

export async function accessibilityProblems({ html, isWhole, isTemplate }: Page): Promise<Markup['problems']> {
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
