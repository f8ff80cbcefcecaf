import type { SourceText } from '../../src/engine/languages/analysis.ts';
import { serve } from '../shared/serve.ts';
import { analyse } from './analyse.ts';
import { mutants } from './mutants.ts';
import { reformat } from './reformat.ts';

const OPERATIONS = { analyse, mutants, reformat };

void serve(({ op, ...source }: SourceText & { op: keyof typeof OPERATIONS }) => OPERATIONS[op](source));
