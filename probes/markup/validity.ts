import { HtmlValidate, StaticConfigLoader } from 'html-validate/browser';
import type { Markup } from '../../src/engine/formats/protocol.ts';
import type { Page } from './page.ts';

const validator = new HtmlValidate(new StaticConfigLoader({ root: true, extends: ['html-validate:standard'] }));

/** Rules about what a template fills in, or writes in only one of its branches. */
const UNSURE_IN_TEMPLATES =
  /^(attribute-allowed-values|no-dup-id|no-dup-attr|valid-id|valid-autocomplete|no-multiple-main)$/;

export async function validityProblems({ html, isTemplate }: Page): Promise<Markup['problems']> {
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
