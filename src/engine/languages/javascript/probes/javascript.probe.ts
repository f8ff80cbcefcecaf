import { refusingDeepNesting } from '../../../../../probes/shared/analysis.ts';
import { serve } from '../../../../../probes/shared/serve.ts';
import type { SourceText } from '../../analysis.ts';
import { analyse } from './analyse.ts';
import { mutants, switches } from './mutants/index.ts';
import { reformat } from './reformat.ts';
import { rewrites } from './rewrites.ts';

const OPERATIONS = { analyse: refusingDeepNesting(analyse), mutants, switches, reformat, rewrites };

void serve(({ op, ...source }: SourceText & { op: keyof typeof OPERATIONS }) => OPERATIONS[op](source));
