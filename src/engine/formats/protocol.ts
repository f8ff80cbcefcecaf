import { z } from 'zod';
import { nodeProbe } from '../../sandbox/probe.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { invalidSchema, type SourceText } from '../languages/analysis.ts';
import { askEach } from '../languages/ask-probe.ts';
import type { Format } from './index.ts';

const place = { line: z.number().optional(), column: z.number().optional() };

const problem = z.object({
  rule: z.string(),
  weight: z.enum(['fault', 'doubt', 'note']),
  message: z.string(),
  mend: z.string().optional(),
  /** The same for the same problem in another version of the file, wherever it has moved. */
  identity: z.string(),
  ...place,
});
/** Something that is wrong with one version of a file. */
export type Problem = z.infer<typeof problem>;

const answer = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.union([z.object({ status: z.literal('parsed'), ...shape }), invalidSchema]);

/** `earlier` is the base's version, whose habits the new one may share. */
export interface SyntaxQuestion extends SourceText {
  format: Format;
  earlier?: string;
}
const syntaxSchema = answer({});
export type SyntaxAnswer = z.infer<typeof syntaxSchema>;

const link = z.object({ url: z.string(), line: z.number(), isImage: z.boolean().optional() });
export type Link = z.infer<typeof link>;

/** Without `lint`, the page is only read for its links and anchors. */
export interface PageQuestion extends SourceText {
  lint?: { settings?: SourceText };
}
const pageSchema = answer({ anchors: z.array(z.string()), links: z.array(link), problems: z.array(problem) });
export type Page = Extract<z.infer<typeof pageSchema>, { status: 'parsed' }>;

export interface CatalogueQuestion extends SourceText {
  source: SourceText;
  earlier?: string;
  locale?: string;
  sourceLocale?: string;
}
const catalogueSchema = answer({
  locale: z.string().optional(),
  messages: z.number(),
  problems: z.array(problem),
  urls: z.array(z.string()),
  sourceUrls: z.array(z.string()),
});

/** `earlier` is the markup that this replaces, whose content it must keep. */
export interface MarkupQuestion extends SourceText {
  earlier?: string;
}
const markupSchema = answer({
  problems: z.array(problem.extend({ element: z.string() })),
  /** What is wrong with the step from `earlier`. */
  changes: z.array(problem),
  /** The origins that it links to or loads from. */
  urls: z.array(z.string()),
});
export type Markup = Extract<z.infer<typeof markupSchema>, { status: 'parsed' }>;

/** `files` are those that its references name, or null for one that is not there. */
export interface ContractVersion extends SourceText {
  files: Record<string, string | null>;
}
export interface ContractQuestion extends ContractVersion {
  earlier?: ContractVersion;
}
const contractSchema = z.union([
  z.object({ status: z.literal('needs'), paths: z.array(z.string()) }),
  answer({
    /** Undefined for a document that is no contract. */
    kind: z.string().optional(),
    problems: z.array(problem),
    changes: z.array(problem),
    urls: z.array(z.string()),
  }),
]);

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
