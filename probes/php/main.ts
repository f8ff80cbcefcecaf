import type { SourceText } from '../../src/engine/languages/analysis.ts';
import { refusingDeepNesting } from '../shared/nesting.ts';
import { serve } from '../shared/serve.ts';
import { analyse } from './analyse.ts';
import { mutants } from './mutants.ts';
import { reformat } from './reformat.ts';

const OPERATIONS = { analyse: refusingDeepNesting(analyse), mutants, reformat };

void serve(({ op, ...source }: SourceText & { op: keyof typeof OPERATIONS }) => OPERATIONS[op](source));
