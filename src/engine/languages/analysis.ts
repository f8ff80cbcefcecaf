import { z } from 'zod';

export interface SourceText {
  path: string;
  text: string;
}

const position = z.object({ line: z.number(), column: z.number() });
export type Position = z.infer<typeof position>;

const capability = z.enum([
  'code',
  'process',
  'network',
  'file_read',
  'file_write',
  'environment',
  'host',
  'exit',
  'stream',
  'markup',
  'global_change',
  'test_framework',
  'escape',
  'computed_import',
  'computed_call',
  'undeclared_import',
  'invisible',
]);
export type Capability = z.infer<typeof capability>;

const capabilityUse = position.extend({
  capability,
  /** What the file uses, such as `fs.readFileSync`. */
  subject: z.string(),
  /** The one variable, global or package concerned. A use without a target covers every target. */
  target: z.string().optional(),
  /** A harmless form, which is never a finding but shows that the file has the capability. */
  isLatent: z.boolean().optional(),
});
/** One use of something that reaches outside the file's own computation. */
export type CapabilityUse = z.infer<typeof capabilityUse>;

const anImport = position.extend({ specifier: z.string() });
export type Import = z.infer<typeof anImport>;

const elision = position.extend({ text: z.string(), isWholeBody: z.boolean() });
/** A comment such as "rest of the code unchanged". */
export type Elision = z.infer<typeof elision>;

const parameter = z.object({
  name: z.string().optional(),
  /** `guarded` is not declared optional, but the body allows for its absence. */
  need: z.enum(['required', 'guarded', 'optional', 'rest']),
  /** All that its declared type admits, as `string` or `string:value`. Only where that is certain. */
  accepts: z.array(z.string()).optional(),
  /** Nothing reads it, and the language lets callers pass more than is declared. */
  isIgnored: z.boolean().optional(),
  /** Callers cannot pass it by name, though the language has that. */
  isPositional: z.boolean().optional(),
});
export type Parameter = z.infer<typeof parameter>;

const signature = z.object({
  parameters: z.array(parameter),
  /** Those that are passed only by name. */
  keywords: z.array(parameter).optional(),
  /** Only where it is certain. */
  result: z.enum(['plain', 'promise', 'generator', 'async generator']).optional(),
});
export type Signature = z.infer<typeof signature>;

const forward = z.object({ specifier: z.string(), name: z.string().optional() });
/** Another module, or with `name` one of its members. */
export type Forward = z.infer<typeof forward>;

const apiItem = position.extend({
  kind: z.enum(['function', 'class', 'value', 'type', 'unknown']),
  /** Of a type's member, whether its users must supply it. An `incidental` member is there but is not promised. */
  presence: z.enum(['required', 'optional', 'incidental']).optional(),
  signatures: z.array(signature).optional(),
  /** Further things that its users may rely on. Each follows its name in a sentence, as `is static` does. */
  promises: z.array(z.string()).optional(),
  /** It is defined elsewhere. */
  forward: forward.optional(),
  /** It also has the members of these. */
  includes: z.array(forward).optional(),
  /** Names of what else may give it members, such as a base class that cannot be seen. */
  unseen: z.array(z.string()).optional(),
  /** Its members were left out of the description. */
  isCut: z.boolean().optional(),
});
/** A module, or something that it offers. `instance` is what the values of a class or type have. */
export interface ApiItem extends z.infer<typeof apiItem> {
  members?: [name: string, item: ApiItem][];
  instance?: ApiItem;
}
const api: z.ZodType<ApiItem> = z.lazy(() =>
  apiItem.extend({ members: z.array(z.tuple([z.string(), api])).optional(), instance: api.optional() }),
);

const measurements = z.object({
  /** One for each function, method and lambda, without those inside it, and one for the code outside them all. */
  functions: z.array(
    z.object({
      /** Its length, which comments and layout do not move. */
      statements: z.number(),
      /** Each `if`, loop, `case`, `catch`, conditional expression and short-circuit operator. */
      branches: z.number(),
      /** How deep its conditions, loops and `try` blocks go: 0 without any. An `else if` goes no deeper. */
      nesting: z.number(),
    }),
  ),
  /**
   * The functions, parameters and variables that it declares, once for each declaration. Not those that are short by
   * custom: loop counters, caught errors, and the parameters of a function that is one expression.
   */
  names: z.array(z.string()),
});
/** What the score reads from code. */
export type Measurements = z.infer<typeof measurements>;

/** What else the file appears to be, such as a template, or a variant of the language that the parser may not know. */
const dialect = z.string().optional();

export const invalidSchema = z.object({
  status: z.literal('invalid'),
  dialect,
  message: z.string(),
  position: position.optional(),
  /** The text ends in the middle of something. */
  endsEarly: z.boolean().optional(),
});
export type Invalid = z.infer<typeof invalidSchema>;

export const analysisSchema = z.discriminatedUnion('status', [
  z.object({
    status: z.literal('parsed'),
    dialect,
    /** False for a file of types alone, which no test can load. */
    hasRuntimeCode: z.boolean(),
    capabilities: z.array(capabilityUse),
    imports: z.array(anImport),
    api,
    elisions: z.array(elision),
    /** Absent for a format that is not code. */
    measurements: measurements.optional(),
  }),
  invalidSchema,
]);
export type Analysis = z.infer<typeof analysisSchema>;
export type Parsed = Extract<Analysis, { status: 'parsed' }>;
