import type { Markup, MarkupQuestion } from '../../src/engine/formats/protocol.ts';
import { capped } from '../shared/problems.ts';
import { serve } from '../shared/serve.ts';
import { orInvalid } from '../shared/unreadable.ts';
import { accessibilityProblems } from './axe.ts';
import { changesBetween } from './changes.ts';
import { pageOf } from './page.ts';
import { originsIn } from './urls.ts';
import { validityProblems } from './validity.ts';

void serve<MarkupQuestion>(({ text, earlier }) =>
  orInvalid(async (): Promise<Markup> => {
    const page = pageOf(text);
    const problems = [...(await accessibilityProblems(page)), ...(await validityProblems(page))];
    const changes = earlier === undefined ? [] : changesBetween(earlier, text);
    return { status: 'parsed', problems: capped(problems), changes: capped(changes), urls: originsIn(page.html) };
  }),
);
