import type { SourceText } from '../../src/engine/languages/analysis.ts';
import { serve } from '../shared/serve.ts';
import { analyse } from './analyse.ts';

const OPERATIONS = { analyse };

void serve(({ op, ...source }: SourceText & { op: keyof typeof OPERATIONS }) => OPERATIONS[op](source));
