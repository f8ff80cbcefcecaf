import { readAnyReport } from '../../../results/any.ts';
import type { TestCommand } from '../../../results/command.ts';
import { type ShellCommand, splitCommands } from '../../shell.ts';
import { invocationIn, keepingNodeOptions, reportingCommand } from './invocation.ts';
import { narrowingOf } from './narrowing.ts';
import type { Project } from './project.ts';
import { type Step, stepsOf, textOf } from './steps.ts';
import { planTests } from './test-plan.ts';

interface Part {
  part: ShellCommand;
  steps: Step[];
}

/** Asks the first runner in `command` for a report. Every other part stays, and so counts in the exit code. */
export async function testCommand(command: string, project: Project): Promise<TestCommand | undefined> {
  const parts = await Promise.all(
    splitCommands(command).map(async (part) => ({ part, steps: await stepsIn(part, project) })),
  );
  for (const found of parts) {
    for (const step of found.steps) {
      const invocation = await invocationIn(step, project);
      if (!invocation) continue;
      if (step.rest !== '' && !/^2> ?\S+$/.test(step.rest)) return undefined;
      const inScript = (text: string) =>
        rewritten(parts, found, (each) => (each === step ? `${text} ${step.rest}`.trim() : stepText(each)));
      const script = inScript(await reportingCommand(invocation, project));
      const narrowing = await narrowingOf(invocation, project, inScript);
      return { runner: invocation.runner.name, script, read: invocation.runner.read, ...narrowing };
    }
  }
  const setsOptions = parts.find(({ steps }) => steps.some((step) => stepText(step) !== textOf(step)));
  return setsOptions && { script: rewritten(parts, setsOptions, stepText), read: readAnyReport };
}

/** `npm test` stands for the project's runner: the rest of that script is `build` and `ci`. */
async function stepsIn({ text }: ShellCommand, project: Project): Promise<Step[]> {
  const test = /^(npm|pnpm|yarn) (run )?(t|test)$/.test(text) && (await planTests(project)).test;
  return stepsOf(test || text, project.manifest.scripts);
}

/** The command, with the chosen part spelt out step by step. */
function rewritten(parts: Part[], chosen: Part, textFor: (step: Step) => string): string {
  return joined(
    parts.map((each) => {
      const { part, steps } = each;
      if (each !== chosen && part.words[0] !== 'export') return part;
      const text = joined(steps.map((step) => ({ ...step, text: textFor(step) })));
      return { ...part, text: steps.length > 1 ? `(${text})` : text };
    }),
  );
}

const stepText = (step: Step) =>
  textOf({ ...step, env: step.env.map(keepingNodeOptions), words: step.words.map(keepingNodeOptions) });

const joined = (parts: { text: string; joiner: string }[]): string =>
  parts.map(({ text, joiner }, index) => (index < parts.length - 1 ? `${text} ${joiner} ` : text)).join('');
