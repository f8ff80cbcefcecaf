import picomatch from 'picomatch';
import { isAssignment, type ShellCommand, splitCommands, unquoted } from '../../shell.ts';

/** `jest` for `./node_modules/.bin/jest`, `node_modules/jest/bin/jest.js` and `jest@29`. */
export function programOf(word = ''): string {
  const path = unquoted(word);
  const installed = /node_modules\/(?:\.bin\/([\w-]+)|(?:@[\w.-]+\/)?([\w.-]+)\/)|^[$`]\W*\w+ bin ([\w-]+)/;
  const [, linked, inPackage, askedFor] = installed.exec(path) ?? installed.exec(word) ?? [];
  return (linked ?? inPackage ?? askedFor ?? path).replace(/(?<=.)@.*|-cli$/, '');
}

/** A command that runs a program, found by following package scripts. */
export interface Step {
  /** Assignments of variables, its callers' too. */
  env: string[];
  /** The program and its arguments, without what only launches it. */
  words: string[];
  rest: string;
  joiner: string;
  /** The package scripts that lead to it, the outermost first. */
  via: string[];
  /** The coverage tool that wraps it, with that tool's options. */
  coverage: string[];
}

type Scripts = ReadonlyMap<string, string>;
type Caller = Pick<Step, 'env' | 'via' | 'coverage'>;

const MAX_SCRIPT_DEPTH = 8;
const MAX_WRAPPERS = 64;
const MANAGER = /^(npm|pnpm|yarn|bun)$/;
const QUIET = /^(-s|-q|-y|--(silent|quiet|yes|no|no-install|if-present|offline|loglevel=.*))$/;
const ELSEWHERE = /^(-[rwFC]|-ws|--(recursive|workspaces?|filter|prefix|cwd|dir))(=|$)/;
const COVERED =
  /^(_?mocha|ts-mocha|ava|tape?|jest|vitest|uvu|jasmine|node|tsx|ts-node|npm|npx|pnpm|yarn|cross-env|run-s)$/;

/** A pipe into a program that only reformats TAP. */
const FORMATTER = /^\| *(tap-[\w-]+|faucet|tnyan|colortape)( [^|&<>]*)?$/;

export const textOf = ({ env, words, rest }: Step): string => [...env, ...words, rest].join(' ').trim();

export function stepsOf(script: string, scripts: Scripts, caller: Caller = { env: [], via: [], coverage: [] }): Step[] {
  return splitCommands(script).flatMap((command) => expand(command, scripts, caller));
}

/** The steps of `npm run name -- args`, with its `pre` and `post` scripts. */
export function stepsOfScript(name: string, scripts: Scripts, args: string[] = [], caller?: Caller): Step[] {
  return [`pre${name}`, name, `post${name}`].flatMap((each) => {
    const script = scripts.has(name) && scripts.get(each);
    const inner = { env: [], coverage: [], ...caller, via: [...(caller?.via ?? []), each] };
    return script ? stepsOf([script, ...(each === name ? args : [])].join(' '), scripts, inner) : [];
  });
}

function expand({ words: written, rest, joiner }: ShellCommand, scripts: Scripts, caller: Caller): Step[] {
  const step = unwrap({ ...caller, words: written, rest: rest.replace(FORMATTER, ''), joiner }, scripts);
  const calls = step.via.length < MAX_SCRIPT_DEPTH ? scriptsCalledBy(step.words, scripts) : [];
  const canFollow = calls.length > 0 && calls.every(({ name }) => scripts.has(name) && !step.via.includes(name));
  if (!canFollow) return [step];
  const steps = calls.flatMap(({ name, args }) => stepsOfScript(name, scripts, args, step));
  const last = steps.pop();
  return last ? [...steps, { ...last, rest: `${last.rest} ${step.rest}`.trim(), joiner }] : [];
}

function unwrap(step: Step, scripts: Scripts, depth = 0): Step {
  if (depth === MAX_WRAPPERS) return step;
  const [first = '', ...others] = step.words;
  const program = programOf(first);
  const next = (words: string[], more?: Partial<Step>) => unwrap({ ...step, ...more, words }, scripts, depth + 1);
  const operands = others.slice(
    Math.max(
      0,
      others.findIndex((word) => !QUIET.test(word) && word !== '--'),
    ),
  );
  const [operand = '-', ...args] = operands;

  if (isAssignment(first) && others.length > 0) return next(others, { env: [...step.env, first] });
  if (/^(cross-env|env)$/.test(program) && !operand.startsWith('-')) {
    // cross-env takes an assignment that is quoted as a whole.
    return next(operands.map((word) => word.replace(/^(["'])(\w+=)/, '$2$1')));
  }
  if (program === 'npx' && !operand.startsWith('-')) return next([operand.replace(/(?<=.)@[^/]*$/, ''), ...args]);
  if (MANAGER.test(program) && operand === 'exec' && !ELSEWHERE.test(args[0] ?? '')) return next(['npx', ...args]);
  if (/^(pnpm|yarn)$/.test(program)) {
    const called = operand === 'run' ? args : operands;
    if (COVERED.test(called[0] ?? '') || /^(nyc|c8|tsc)$/.test(called[0] ?? '')) {
      if (!scripts.has(called[0] ?? '')) return next(called);
    }
  }
  if (/^(nyc|c8|istanbul)$/.test(program) && !/^(report|check-coverage|merge|instrument)$/.test(operand)) {
    const start = others.findIndex(
      (word, at) => COVERED.test(programOf(word)) && !/^(-i|--require)$/.test(others[at - 1] ?? ''),
    );
    const covered = others.slice(start);
    const own = program === 'istanbul' && covered.includes('--') ? covered.indexOf('--') : covered.length;
    const words = program === 'istanbul' ? [covered[0] ?? '', ...covered.slice(own + 1)] : covered;
    if (start >= 0) return next(words, { coverage: [program, ...others.slice(0, start)] });
  }
  return step;
}

function scriptsCalledBy(words: string[], scripts: Scripts): { name: string; args: string[] }[] {
  const [program = '', ...others] = words.filter(
    (word, index) => !QUIET.test(word) || words.slice(0, index).includes('--'),
  );
  if (/^(run-[sp]|npm-run-all2?|concurrently)$/.test(programOf(program))) {
    return others.filter((word) => !word.startsWith('-')).flatMap((word) => tasksMatching(unquoted(word), scripts));
  }
  if (program === 'node' && others[0] === '--run') return [{ name: unquoted(others[1]), args: others.slice(3) }];
  const own = others.includes('--') ? others.slice(0, others.indexOf('--')) : others;
  if (!MANAGER.test(program) || own.some((word) => ELSEWHERE.test(word))) return [];

  const isRun = /^run(-script)?$/.test(others[0] ?? '');
  const [given, ...args] = isRun ? others.slice(1) : others;
  const name = !isRun && /^(t|tst)$/.test(given ?? '') ? 'test' : unquoted(given);
  if (!isRun && (program === 'bun' || (program === 'npm' && name !== 'test'))) return [];
  if (program === 'pnpm' && /^\/.+\/$/.test(name)) return scriptsWhere(scripts, (each) => matchesSelector(each, name));
  // npm keeps for itself the options that stand before `--`.
  const isForScript = (word: string) => program !== 'npm' || !word.startsWith('-') || !own.includes(word);
  return [{ name, args: args.filter((word) => word !== '--' && isForScript(word)) }];
}

function tasksMatching(task: string, scripts: Scripts): { name: string; args: string[] }[] {
  const [pattern = '', ...args] = task.replace(/^(npm|pnpm|yarn)(:| run | )/, '').split(' ');
  if (!pattern.includes('*')) return [{ name: pattern, args: args.filter((word) => word !== '--') }];
  const matches = picomatch(pattern.replaceAll(':', '/'));
  return scriptsWhere(scripts, (name) => matches(name.replaceAll(':', '/')));
}

const scriptsWhere = (scripts: Scripts, test: (name: string) => boolean) =>
  [...scripts.keys()].filter(test).map((name) => ({ name, args: [] }));

function matchesSelector(name: string, selector: string): boolean {
  try {
    return new RegExp(selector.slice(1, -1)).test(name);
  } catch {
    return false;
  }
}

const CHECKER =
  /^(.*lint.*|xo|(semi|ts-|neo)?standard|snazzy|prettier|biome|rome|dprint|oxfmt|jshint|jscs|tsd|tstyche|flow|attw|knip|size-limit|bundlesize|evalmd|type-coverage|depcheck|dependency-check|installed-check|cspell|remark|madge|svelte-check|codecov|coveralls|nyc|c8|istanbul)$/;
const CHECK_SCRIPT = /lint|format|fmt|prettier|style|typecheck|\btyp(es?|ings)\b|readme|spell|\bsize\b|audit/i;

const BUILDER =
  /^(tsc|babel|swc|rollup|rolldown|webpack|esbuild|tsup|tsdown|unbuild|obuild|microbundle|tshy|zshy|bunchee|pkgroll|ncc|coffee|buble|peggy|pegjs|node-gyp|rimraf|del|premove|shx|rm|mkdir|mkdirp|cp|cpy|copyfiles)$/;
const BUILD_WORD = /\b(pre|post|re)?(build|compile|bundle|transpile|generate|codegen|clean|dist)/i;

export const isBuildScript = (name: string): boolean => BUILD_WORD.test(name) && !/test/.test(name);

/** What a step that is not a known runner is for. `emits` says whether a plain `tsc` writes files. */
export function kindOf(step: Step, emits: boolean): 'setting' | 'nothing' | 'build' | 'check' | 'other' {
  const [first, ...args] = step.words;
  const program = programOf(first);
  if (/^(cd|export|set|unset)$/.test(program) || isAssignment(first)) return 'setting';
  if (/^(echo|exit|true|:)$/.test(program) && !step.rest.includes('>')) return 'nothing';
  if (step.via.some(isBuildScript)) return 'build';
  if (/^(tsc|vue-tsc|tsgo)$/.test(program)) {
    const isPlain = !args.some((word) => /^(-[pb]|--(project|build|outDir))/.test(word));
    const onlyChecks =
      args.some((word) => /^--noEmit$|\.d\.ts$|\btyp(es|ings)\b/.test(word)) ||
      (isPlain && !emits) ||
      step.via.some((name) => CHECK_SCRIPT.test(name));
    return onlyChecks ? 'check' : 'build';
  }
  if (CHECKER.test(program) || needsNetwork(step) || step.via.some((name) => CHECK_SCRIPT.test(name))) return 'check';
  const command = step.words
    .slice(0, 4)
    .filter((word) => !word.startsWith('-'))
    .join(' ');
  return BUILDER.test(program) || (BUILD_WORD.test(command) && !/test|spec/.test(command)) ? 'build' : 'other';
}

export const needsNetwork = (step: Step): boolean =>
  /^(npm|pnpm|yarn)\S* (npm )?(audit|outdated)\b|^(aud|nsp|snyk|codecov|coveralls)\b|\| *(coveralls|codecov)/.test(
    textOf({ ...step, env: [] }),
  );

export const watches = ({ words }: Step): boolean =>
  words.some((word) => /^--watch(All)?(=true)?$/.test(word)) ||
  /^(vitest (watch|dev)|(mocha|ava|tsc|vitest) (.* )?-w)( |$)|^nodemon\b/.test(words.join(' '));
