import type { Format } from '../../src/engine/formats/index.ts';
import type { SyntaxQuestion } from '../../src/engine/formats/protocol.ts';
import { parseGettext } from '../shared/gettext.ts';
import { serve } from '../shared/serve.ts';
import { orInvalid } from '../shared/unreadable.ts';
import { parseYaml } from '../shared/yaml.ts';
import { readCss } from './css.ts';
import { readHtml } from './html.ts';
import { readJson } from './json.ts';
import { isTemplate } from './templates.ts';

/** Each throws `Unreadable`. Any text is Markdown. */
const READERS: Record<Format, (question: SyntaxQuestion) => unknown> = {
  css: readCss,
  html: readHtml,
  json: readJson,
  yaml: ({ text }) => parseYaml(text),
  gettext: ({ text }) => parseGettext(text),
  markdown: () => {},
};

void serve<SyntaxQuestion>(async (question) => {
  const answer = await orInvalid(() => {
    READERS[question.format](question);
    return { status: 'parsed' } as const;
  });
  return answer.status === 'invalid' && isTemplate(question) ? { ...answer, dialect: 'a template' } : answer;
});
