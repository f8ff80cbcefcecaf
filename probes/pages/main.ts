import { evaluate } from '@humanwhocodes/momoa';
import type { Configuration, LintError } from 'markdownlint';
import { lint } from 'markdownlint/sync';
import type { Page, PageQuestion, Problem } from '../../src/engine/formats/protocol.ts';
import type { SourceText } from '../../src/engine/languages/analysis.ts';
import { capped, cut, orInvalid, Unreadable } from '../shared/answers.ts';
import { parseJson } from '../shared/json.ts';
import { serve } from '../shared/serve.ts';
import { parseYaml } from '../shared/yaml.ts';
import { readPage } from './read.ts';

/** Where a project has no settings: the rules whose breach a reader would notice. */
const RULES_THAT_MATTER = [
  'heading-increment',
  'no-missing-space-atx',
  'no-missing-space-closed-atx',
  'no-reversed-links',
  'no-space-in-emphasis',
  'no-empty-links',
  'no-alt-text',
  'reference-links-images',
  'table-column-count',
];

const USUAL: Configuration = {
  default: false,
  ...Object.fromEntries(RULES_THAT_MATTER.map((name) => [name, true])),
  // Many sites take a title from the front matter and a heading as well.
  'single-title': { front_matter_title: '' },
};

/** These are about a heading's place, so new words in it make no new error. */
const BY_PLACE = ['MD001', 'MD025'];

function ownSettings({ path, text }: SourceText): unknown {
  try {
    const isJson = /^\s*[{/]/.test(text);
    const value = isJson ? evaluate(parseJson(text, 'jsonc')) : parseYaml(text)[0]?.toJS();
    return path.includes('cli2') ? value?.config : value;
  } catch (error) {
    // Settings that the project's own linter could not read either.
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

function configFor(settings: SourceText | undefined): Configuration {
  const own = settings && ownSettings(settings);
  if (!own || typeof own !== 'object') return USUAL;
  // Line length counts only where the settings name it. The gate follows anchors itself.
  return { ...('extends' in own && USUAL), MD013: false, ...own, MD051: false };
}

function problemOf(error: LintError): Problem {
  const { ruleNames, ruleDescription, errorDetail, errorContext, lineNumber, errorRange } = error;
  const [code = '', name] = ruleNames;
  const particular = BY_PLACE.includes(code) ? '' : (errorContext ?? errorDetail ?? '');
  const detail = errorDetail ?? errorContext;
  return {
    rule: 'lint',
    weight: 'fault',
    message: `${ruleDescription}${detail ? `: ${cut(detail)}` : ''} (markdownlint ${code}, ${name}).`,
    identity: `${code} ${particular.trim()}`,
    line: lineNumber,
    column: errorRange?.[0],
  };
}

function lintPage(text: string, settings: SourceText | undefined): Problem[] {
  const { page = [] } = lint({ strings: { page: text }, config: configFor(settings), noInlineConfig: true });
  return page.map(problemOf);
}

void serve<PageQuestion>(({ text, lint }) =>
  orInvalid((): Page => {
    const { anchors, links, problems } = readPage(text);
    const all = lint ? [...problems, ...lintPage(text, lint.settings)] : [];
    return { status: 'parsed', anchors, links, problems: capped(all) };
  }),
);
