import type { Page, PageQuestion } from '../../src/engine/formats/protocol.ts';
import { capped } from '../shared/problems.ts';
import { serve } from '../shared/serve.ts';
import { orInvalid } from '../shared/unreadable.ts';
import { lintPage } from './lint.ts';
import { readPage } from './read.ts';

void serve<PageQuestion>(({ text, lint }) =>
  orInvalid((): Page => {
    const { anchors, links, problems } = readPage(text);
    const all = lint ? [...problems, ...lintPage(text, lint.settings)] : [];
    return { status: 'parsed', anchors, links, problems: capped(all) };
  }),
);
