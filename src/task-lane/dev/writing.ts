import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import type { RepoConfig } from '../../config/repo-config.ts';
import { MASK } from '../../engine/secrets.ts';
import { defineTool, type Tool } from '../../models/tools.ts';
import type { FileVersion } from '../../repo/change.ts';
import { conform } from '../../repo/replacement.ts';
import { isRegular, MODE } from '../../repo/tree.ts';
import { someOf } from '../../support/text.ts';
import { sameVersion } from '../agents/draft.ts';
import { treePath } from '../agents/paths.ts';
import { pathParameter, readable } from '../agents/reading-tools.ts';
import { answering, isRefusal, mistake } from '../agents/refusals.ts';
import { isIgnored, pathsInRun, type Written } from '../agents/terminal.ts';
import { terminalTool } from '../agents/terminal-tool.ts';
import { secretFinder } from '../flagged.ts';
import type { Turn } from '../turn.ts';
import { replaceOnce } from './edit.ts';

const SCANNERS = 'gitleaks|semgrep|secretlint|actionlint|hadolint';
const SETTINGS = new RegExp(`(^|/)(\\.(${SCANNERS})|\\.?(sluice|${SCANNERS})\\.(toml|ya?ml)(/|$))`, 'i');
const MAX_REFUSALS_SHOWN = 5;

function isSettings(path: string, { secops }: RepoConfig): boolean {
  const rules = secops.semgrep_config?.toLowerCase();
  return SETTINGS.test(path) || (rules !== undefined && `${path.toLowerCase()}/`.startsWith(`${rules}/`));
}

const masksIn = (file?: FileVersion): number => file?.content.toString().split(MASK).length ?? 1;

function requireUtf8(path: string, content: Buffer): void {
  if (!isUtf8(content)) throw mistake(`${path} is not UTF-8, so an edit would spoil it. Use terminal.`);
}

/** Every write of Dev's comes through here, from a tool or from a command. */
async function write({ draft, base, hold }: Turn, path: string, after: FileVersion | undefined): Promise<void> {
  if (isSettings(path, base.config))
    throw mistake(`${path} holds settings of Sluice or a scanner, which only the owner changes.`);
  const present = await draft.read(path);
  if (after && present && !isRegular(present))
    throw mistake(`${path} is a link or a submodule, and cannot be written.`);
  const inTheWay =
    after && !present && draft.paths().find((each) => path.startsWith(`${each}/`) || each.startsWith(`${path}/`));
  if (inTheWay) {
    const why = path.startsWith(inTheWay) ? `${inTheWay} is not a folder` : 'it is a folder';
    throw mistake(`${path} cannot be a file, since ${why}.`);
  }
  if (hold.task.flagged.length > 0 && masksIn(after) > masksIn(present)) {
    throw mistake(
      `${MASK} only stands for a secret that is hidden from you, and cannot be written. Take the secret out of ${path}, and read it from the environment if it is needed.`,
    );
  }
  await draft.write(path, after);
}

/** Removals come first, so that a file may take a folder's place. */
async function keep(turn: Turn, written: Written[]): Promise<string[]> {
  const [kept, refusals]: [string[], string[]] = [[], []];
  const seen = new Set(pathsInRun(turn.draft));
  for (const { path, kind, base64 = '' } of written) {
    const content = Buffer.from(base64, 'base64');
    const after = kind === 'removed' ? undefined : { mode: MODE[kind], content };
    if (sameVersion(await turn.draft.read(path), after)) continue;
    try {
      if (kind === 'link') throw mistake(`${path} is a link.`);
      // What the command added to such a file would take the place of all of it.
      if (turn.draft.modeOf(path) && !seen.has(path))
        throw mistake(`${path} is a file that no command sees. Use edit_file or write_file.`);
      await write(turn, treePath(path), after);
      kept.push(after ? path : `${path} (removed)`);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      refusals.push(`Not kept: ${error.message}`);
    }
  }
  return [...(kept.length > 0 ? [`Changed: ${someOf(kept, 20)}`] : []), ...refusals.slice(0, MAX_REFUSALS_SHOWN)];
}

export function writingTools(turn: Turn): Tool<never>[] {
  return [
    defineTool({
      name: 'write_file',
      description: 'Creates a file, or replaces all of one.',
      parameters: z.object({ path: pathParameter, content: z.string() }),
      run: answering(async ({ path: given, content: text }) => {
        const path = treePath(given);
        const present = await turn.draft.read(path);
        if (!present && (await isIgnored(turn.base, turn.draft, path))) {
          throw mistake(`${path} is ignored by git, so it cannot be part of the change.`);
        }
        if (present) requireUtf8(path, present.content);
        const content =
          present?.content.length && text ? conform(Buffer.from(text), present.content) : Buffer.from(text);
        await write(turn, path, { mode: present?.mode ?? MODE.file, content });
        return `Wrote ${path}.`;
      }),
    }),
    defineTool({
      name: 'edit_file',
      description: 'Replaces one piece of a file. `old` must occur in it exactly once.',
      parameters: z.object({ path: pathParameter, old: z.string().min(1), new: z.string() }),
      run: answering(async ({ path: given, ...edit }) => {
        const path = treePath(given);
        const { mode, content } = await readable(turn, path);
        requireUtf8(path, content);
        const text = content.toString();
        const edited = replaceOnce(text, edit, secretFinder(turn.hold.task)(text));
        await write(turn, path, { mode, content: Buffer.from(edited) });
        return `Edited ${path}.`;
      }),
    }),
    terminalTool(turn, (written) => keep(turn, written)),
  ];
}
