import type { SourceText } from '../../src/engine/languages/analysis.ts';
import { refusingDeepNesting } from '../shared/nesting.ts';
import { serve } from '../shared/serve.ts';
import { analyse } from './analyse.ts';
import { mutants, switches } from './mutants/index.ts';
import { reformat } from './reformat.ts';
import { rewrites } from './rewrites.ts';

const OPERATIONS = { analyse: refusingDeepNesting(analyse), mutants, switches, reformat, rewrites };

void serve(({ op, ...source }: SourceText & { op: keyof typeof OPERATIONS }) => OPERATIONS[op](source));
