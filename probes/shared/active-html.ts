import { hash } from 'node:crypto';
import { type Element, textIn } from './html.ts';

export interface Activity {
  kind: 'element' | 'handler' | 'url';
  /** Completes "It holds …". */
  what: string;
  identity: string;
}

const URL_ATTRIBUTE = /^(href|src|srcset|action|formaction|data|poster|background|cite|values|from|to|content)$/;
const INERT_DATA = /^data:(image\/(png|gif|jpe?g|webp|avif|x-icon)|font\/|audio\/|video\/)/i;

/** Browsers skip spaces and control characters in a scheme. An image cannot run what it holds. */
export function isScriptUrl(url: string, isImage = false): boolean {
  const bare = url.replace(/[\p{Cc}\s]|%0[9ad]/giu, '');
  return /(^|;|url=)(java|vb)script:/i.test(bare) || (/^data:/i.test(bare) && !isImage && !INERT_DATA.test(bare));
}

/** What an element can run or load by itself. `activeNames` are the elements that count whatever they hold. */
export function activitiesOf(element: Element, activeNames: RegExp): Activity[] {
  const { tagName, attrs } = element;
  const activity = (kind: Activity['kind'], what: string, content: unknown): Activity => ({
    kind,
    what,
    identity: hash('sha1', JSON.stringify([what, content]).replace(/\\[rnt]|\s/g, '')),
  });
  const loads = attrs.filter(({ name }) => URL_ATTRIBUTE.test(name) || name === 'srcdoc' || name === 'type');
  const own = activeNames.test(tagName)
    ? [activity('element', `a <${tagName}> element`, [loads, textIn(element)])]
    : [];
  return own.concat(
    attrs.flatMap(({ name, value }) => {
      if (/^on[a-z]{3}/.test(name)) return activity('handler', `an ${name} handler`, value);
      if (!URL_ATTRIBUTE.test(name) || !isScriptUrl(value, tagName === 'img')) return [];
      return activity('url', 'a link that runs script', value);
    }),
  );
}
