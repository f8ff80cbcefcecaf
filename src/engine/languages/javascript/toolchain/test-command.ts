import type { TestCommand } from '../../../test-runners/test-runner.ts';
import { invocationIn, keepingNodeOptions, reportingCommand } from './invocation.ts';
import type { Project } from './project.ts';
import { type ShellCommand, splitCommands } from './shell.ts';
import { type Step, stepsOf, textOf } from './steps.ts';
import { planTests } from './test-plan.ts';

/** A pipe into a program that only reformats the runner's output. */
const FORMATTER = /^\| *(tap-[\w-]+|faucet|tnyan|colortape)( [^|&<>]*)?$/;

/** Asks the first runner in `command` for a report. Every other part stays, and so counts in the exit code. */
export async function testCommand(command: string, project: Project): Promise<TestCommand | undefined> {
  const parts = await Promise.all(
    splitCommands(command).map(async (part) => ({ part, steps: await stepsIn(part, project) })),
  );
  for (const found of parts) {
    for (const step of found.steps) {
      const invocation = await invocationIn(step, project);
      if (!invocation) continue;
      const rest = FORMATTER.test(step.rest) ? '' : step.rest;
      if (rest !== '' && !/^2> ?\S+$/.test(rest)) return undefined;
      const reporting = `${await reportingCommand(invocation, project)} ${rest}`.trim();
      const inner = found.steps.map((each) => ({ ...each, text: each === step ? reporting : stepText(each) }));
      const text = inner.length > 1 ? `(${joined(inner)})` : reporting;
      const script = joined(
        parts.map(({ part }) => (part === found.part ? { ...part, text } : { ...part, text: exportText(part) })),
      );
      return { runner: invocation.runner.name, script, read: invocation.runner.read };
    }
  }
  return undefined;
}

/** `npm test` stands for the project's runner: the rest of that script is `build` and `ci`. */
async function stepsIn({ text }: ShellCommand, project: Project): Promise<Step[]> {
  const test = /^(npm|pnpm|yarn) (run )?(t|test)$/.test(text) && (await planTests(project)).test;
  return stepsOf(test || text, project.manifest.scripts);
}

const stepText = (step: Step) => textOf({ ...step, words: step.words.map(keepingNodeOptions) });

const exportText = ({ text, words, rest }: ShellCommand) =>
  words[0] === 'export' && rest === '' ? words.map(keepingNodeOptions).join(' ') : text;

const joined = (parts: { text: string; joiner: string }[]): string =>
  parts.map(({ text, joiner }, index) => (index < parts.length - 1 ? `${text} ${joiner} ` : text)).join('');
