import { isAssignment } from '../../shell.ts';
import { programOf } from './program.ts';
import { type Step, textOf } from './steps.ts';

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
