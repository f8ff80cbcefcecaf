import type { Random } from '../../../support/random.ts';
import type { Value } from '../../calls/value.ts';
import type { Vocabulary } from './vocabulary.ts';

/** What new inputs are made from. */
export interface Source {
  random: Random;
  vocabulary: Vocabulary;
  /** The other values in the same case. Code often compares its arguments, so they should often be alike. */
  nearby: Value[];
}
