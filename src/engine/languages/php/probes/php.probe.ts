import { refusingDeepNesting } from '../../../../../probes/shared/analysis.ts';
import { serve } from '../../../../../probes/shared/serve.ts';
import type { SourceText } from '../../analysis.ts';
import { analyse } from './analyse.ts';
import { mutants } from './mutants.ts';
import { reformat } from './reformat.ts';

const OPERATIONS = { analyse: refusingDeepNesting(analyse), mutants, reformat };

void serve(({ op, ...source }: SourceText & { op: keyof typeof OPERATIONS }) => OPERATIONS[op](source));
