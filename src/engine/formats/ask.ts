import type { z } from 'zod';
import { nodeProbe } from '../../sandbox/probe.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { SourceText } from '../languages/analysis.ts';
import { askEach } from '../languages/ask-probe.ts';
import {
  type CatalogueQuestion,
  type ContractQuestion,
  catalogueSchema,
  contractSchema,
  type MarkupQuestion,
  markupSchema,
  type PageQuestion,
  pageSchema,
  type SyntaxQuestion,
  syntaxSchema,
} from './protocol.ts';

const askerOf =
  <Question extends SourceText>(probe: string) =>
  <Answer>(schema: z.ZodType<Answer>) =>
  (questions: readonly Question[], sandbox: Sandbox) =>
    askEach(questions, schema, sandbox, nodeProbe(probe));

// Each is a probe of its own, so that a check starts only the parsers that it needs.
export const parseContent = askerOf<SyntaxQuestion>('formats')(syntaxSchema);
export const readPages = askerOf<PageQuestion>('pages')(pageSchema);
export const readCatalogues = askerOf<CatalogueQuestion>('catalogues')(catalogueSchema);
export const auditMarkup = askerOf<MarkupQuestion>('markup')(markupSchema);
export const readContracts = askerOf<ContractQuestion>('contracts')(contractSchema);
