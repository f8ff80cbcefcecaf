import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { serve } from '../../../../../probes/shared/serve.ts';
import type { Question } from '../../../calls/protocol.ts';
import { instrumentForCalls, instrumentForTests } from './instrument.ts';
import { originsOf } from './origins.ts';
import { findBranches } from './outline/branches.ts';
import { outlineOf } from './outline/index.ts';
import { parse } from './parse.ts';
import { openRunner } from './run/batch.ts';
import { openModules } from './run/modules.ts';
import { openMonitor } from './run/monitor.ts';
import { openSurface, PATTERN_EXEC } from './run/surface.ts';
import { stageCalls } from './run/timing.ts';
import { installWorld, watchBuiltIns } from './run/world.ts';

const LOAD_STEPS = 20_000_000;

function read(relativePath: string) {
  const path = resolve(relativePath);
  const parsed = parse({ path, text: readFileSync(path, 'utf8') });
  if (parsed.status === 'invalid') throw new Error(parsed.message);
  return { path, file: parsed.file, branches: findBranches(parsed.file) };
}

async function load({ path, file, branches }: ReturnType<typeof read>, watched: number[] | undefined) {
  // No file can hold the digest of its own text, so none can name the monitor and claim to have run what it has not.
  const monitorName = `monitor${hash('sha1', file.text).slice(0, 12)}`;
  const monitor = openMonitor(branches.length, watched ?? []);
  const text = watched ? instrumentForCalls(file, branches, monitorName) : file.text;
  const loadModule = openModules({ path, text, monitorName, monitor: monitor.hooks });
  const world = installWorld(monitor);
  if (watched) watchBuiltIns(monitor);

  async function reload(): Promise<unknown> {
    world.reset(0);
    monitor.begin(LOAD_STEPS);
    try {
      const module = loadModule();
      await module.done;
      return module.exports;
    } catch (error) {
      if (!monitor.state.ending) throw error;
      throw new Error(monitor.state.ending === 'hung' ? 'it hangs' : 'it ends the process');
    } finally {
      monitor.end();
      world.reset(0);
    }
  }

  const origins = originsOf(file, branches, monitorName);
  const surface = openSurface(origins);
  const exported = await reload();
  return {
    exported,
    callables: surface.exportsOf(exported),
    run: openRunner({ monitor, world, surface, reload, hidden: origins.hidden }),
  };
}

let source: ReturnType<typeof read>;
let loaded: Awaited<ReturnType<typeof load>>;
let staged: ReturnType<typeof stageCalls>;

async function answer(question: Question): Promise<object> {
  switch (question.op) {
    case 'outline': {
      source = read(question.path);
      const outline = outlineOf(source.file, source.path, source.branches);
      outline.functions.push({
        id: PATTERN_EXEC,
        line: 1,
        parameters: [{ name: '', shapes: [{ kind: 'string', by: 'declared' }] }],
      });
      return outline;
    }
    case 'rewrite':
      return { text: instrumentForTests(source.file, source.branches, question.firstId) };
    case 'load':
      loaded = await load(source, question.watched);
      return { callables: loaded.callables };
    case 'run':
      return loaded.run(question.cases, question.allowance, question.alone);
    case 'stage':
      staged = stageCalls(question.cases, loaded.exported);
      return {};
    case 'time':
      return staged();
  }
}

void serve((question: Question) =>
  answer(question).catch((error: unknown) => ({
    failure: String((error as Error | undefined)?.message ?? error)
      .replace(/\nRequire stack.*/s, '')
      .slice(0, 500),
  })),
);
