import { probeMount } from '../../../../sandbox/probe.ts';
import { readAnyReport } from '../../../results/any.ts';
import type { TestCommand } from '../../../results/command.ts';
import { type ShellCommand, splitCommands } from '../../shell.ts';
import { hasThresholds } from './detect.ts';
import { type Invocation, invocationIn, keepingNodeOptions, plainCommand, reportingCommand } from './invocation.ts';
import { narrowingOf } from './narrowing.ts';
import type { Project } from './project.ts';
import { type Step, stepsOf, textOf } from './steps.ts';
import { planTests } from './test-plan.ts';

interface Part {
  part: ShellCommand;
  steps: Step[];
}

const NEEDS_ITS_SCRIPT = /\$\{?npm_|^(cd|export|nyc|c8|istanbul) /;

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
      const { name: runner, read, probes = [] } = invocation.runner;
      const outOf = (other: string) => withoutRun(other, invocation, project);
      return {
        runner,
        script,
        mounts: probes.map(probeMount),
        read,
        outOf,
        ...narrowingOf(invocation, project, inScript),
      };
    }
  }
  const setsOptions = parts.find(({ steps }) => steps.some((step) => stepText(step) !== textOf(step)));
  return setsOptions && { script: rewritten(parts, setsOptions, stepText), read: readAnyReport };
}

/** The script spelt out step by step, less those that make the same run. One that needs npm or the run's coverage stays whole. */
async function withoutRun(script: string, run: Invocation, project: Project): Promise<string | undefined> {
  const steps = stepsOf(script, project.manifest.scripts);
  if (steps.some((step) => NEEDS_ITS_SCRIPT.test(textOf(step)) || !/^(&&|;|)$/.test(step.joiner))) return undefined;
  const same = await plainCommand(run, project);
  const left: Step[] = [];
  for (const step of steps) {
    const other = await invocationIn(step, project);
    const repeats = other && (await plainCommand(other, project)) === same && !(await hasThresholds(other, project));
    if (!repeats) left.push(step);
  }
  if (left.some(({ coverage }) => coverage.length > 0)) return undefined;
  return left.length < steps.length ? left.map(textOf).join(' && ') || 'true' : undefined;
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
