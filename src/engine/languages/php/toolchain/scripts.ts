import { isAssignment, type ShellCommand, splitCommands, unquoted } from '../../shell.ts';
import type { Project } from './project.ts';

const MAX_DEPTH = 8;

/** One of the commands that a command line comes to. */
export interface Step extends ShellCommand {
  isFromScript: boolean;
}

/** What Composer would hand to the shell for one line of a script. */
function asShell(line: string): string {
  if (/^[\w\\]+::\w+$/.test(line)) return ':';
  return line
    .replace(/ @(no_)?additional_args\b/, '')
    .replace(/^@putenv /, 'export ')
    .replace(/^@(php|composer) /, '$1 ')
    .replace(/^@/, 'composer run ');
}

/** Sees through Composer's scripts, which could not start their programs where process functions are disabled. */
export function stepsOf(command: string, project: Project, depth = 0): Step[] {
  return splitCommands(command).flatMap((step): Step[] => {
    const start = step.words.findIndex((word) => !isAssignment(word));
    const [program, ...words] = step.words.slice(start).filter((word) => !/^(run(-script)?|--)$/.test(word));
    const [name, ...extra] = words;
    const lines = /(^|\/)composer(\.phar)?$/.test(unquoted(program)) && project.manifest?.scripts[unquoted(name)];
    if (!lines || step.rest || depth > MAX_DEPTH) return [{ ...step, isFromScript: depth > 0 }];
    const exported = start > 0 ? [`export ${step.words.slice(0, start).join(' ')}`] : [];
    const script = [...exported, ...lines.map((line) => [asShell(line), ...extra].join(' '))].join(' && ');
    const inner = stepsOf(script, project, depth + 1);
    return inner.map((each, index) => (index === inner.length - 1 ? { ...each, joiner: step.joiner } : each));
  });
}
