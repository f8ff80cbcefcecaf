// Reads files for their outlines and traced texts. It is also the plain host, which loads them without a runner.
import { serve } from '../../../../../probes/shared/serve.ts';
import type { Question, Reading } from '../../../calls/protocol.ts';
import { answerCalls, failureOf, read } from './host/calls.ts';
import { instrumentForTests } from './instrument.ts';
import { outlineOf } from './outline/index.ts';
import { openModules } from './run/modules.ts';
import { PATTERN_EXEC } from './run/surface.ts';

async function answerAboutText(question: Reading): Promise<object> {
  const { path, file, branches } = read(question.path);
  if (question.op === 'trace') return { text: instrumentForTests(file, branches, question) };
  const outline = outlineOf(file, path, branches);
  outline.functions.push({
    id: PATTERN_EXEC,
    line: 1,
    parameters: [{ name: '', shapes: [{ kind: 'string', by: 'declared' }] }],
  });
  return outline;
}

const answerAboutCalls = answerCalls(openModules);

void serve((question: Reading | Question) =>
  question.op === 'outline' || question.op === 'trace'
    ? answerAboutText(question).catch(failureOf)
    : answerAboutCalls(question),
);
