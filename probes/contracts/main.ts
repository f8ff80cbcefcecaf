import type { ContractQuestion, ContractVersion, Problem } from '../../src/engine/formats/protocol.ts';
import { capped, listed, orInvalid } from '../shared/answers.ts';
import { serve } from '../shared/serve.ts';
import { type Documents, isObject, locatorFor, openDocuments, stepsOf } from './documents.ts';
import { readLlmsText } from './llms.ts';
import { addressesOf, compareOperations, openApiFaults, openApiGaps } from './open-api.ts';
import { compareNamedSchemas, schemaComparer, type Tell, undescribedFields } from './schemas.ts';
import { type Breach, schemaBreaches } from './validity.ts';

function kindOf({ root }: Documents): 'OpenAPI' | 'JSON Schema' | undefined {
  if ('openapi' in root || 'swagger' in root) return 'OpenAPI';
  // Settings files name a `$schema` too, but not one of these.
  if (typeof root.$schema === 'string')
    return /json-schema\.org\/(draft|schema)/.test(root.$schema) ? 'JSON Schema' : undefined;
  const hasKeywords =
    [root.properties, root.$defs, root.definitions, root.items].some(isObject) ||
    Array.isArray(root.enum ?? root.oneOf ?? root.anyOf ?? root.allOf);
  return hasKeywords ? 'JSON Schema' : undefined;
}

function problemsOf(documents: Documents, kind: string, text: string): Problem[] {
  const isApi = kind === 'OpenAPI';
  const lineOf = locatorFor(text);
  const broken = documents.references.filter(({ status }) => status === 'broken');
  const faults: Breach[] = [
    ...(isApi ? openApiFaults(documents) : schemaBreaches(documents.root)),
    ...broken.map(({ ref, pointer }) => ({ pointer, what: `refers to ${ref}, which is not there` })),
  ];
  const gaps: Breach[] = [
    ...(isApi ? openApiGaps(documents) : []),
    ...undescribedFields(documents.root).map((pointer) => ({
      pointer,
      what: `The field "${stepsOf(pointer).at(-1)}" has no description`,
    })),
  ];
  const problems = [
    ...faults.map(({ pointer, what }) => ({
      rule: 'invalid',
      weight: 'fault' as const,
      message: `It is not valid ${kind}: ${stepsOf(pointer).join('.') || 'the document'} ${what}.`,
      // The last step alone, since an old fault may move with the schema that holds it.
      identity: `${stepsOf(pointer).findLast((step) => !/^\d{1,2}$/.test(step))} ${what}`,
      pointer,
    })),
    ...gaps.map(({ pointer, what }) => ({
      rule: 'undescribed',
      weight: 'note' as const,
      message: `${what}.`,
      identity: what,
      pointer,
    })),
  ];
  return capped(problems).map(({ pointer, ...problem }) => ({ ...problem, line: lineOf(pointer) }));
}

function changesFrom(compare: (tell: Tell) => void): Problem[] {
  const changes = new Map<string, Problem>();
  const add = (rule: string, weight: Problem['weight'], message: string, mend: string) =>
    changes.set(message, { rule, weight, message, mend, identity: message });
  compare({
    gone: (what) => add('gone', 'fault', `${what} is gone.`, 'Keep it: callers may rely on it.'),
    altered: (sentence) => add('altered', 'doubt', `${sentence}.`, 'Make sure that this is what the service does.'),
  });
  return capped([...changes.values()]);
}

const someOf = (urls: string[]) => listed(urls).map((url) => url.slice(0, 200));

function aboutLlmsText({ text, earlier }: ContractQuestion) {
  const { problems, urls } = readLlmsText(text);
  const kept = new Set(urls);
  const changes = changesFrom(({ gone }) => {
    for (const url of readLlmsText(earlier?.text ?? '').urls) if (!kept.has(url)) gone(`The link to ${url}`);
  });
  return { status: 'parsed', kind: 'llms.txt', problems: capped(problems), changes, urls: someOf(urls) };
}

async function readable(version: ContractVersion | undefined): Promise<Documents | undefined> {
  const documents = version && (await orInvalid(() => openDocuments(version)));
  return documents && 'root' in documents ? documents : undefined;
}

async function aboutData(question: ContractQuestion) {
  const [before, after] = [await readable(question.earlier), openDocuments(question)];
  const paths = [...(before?.wanted ?? []), ...after.wanted];
  if (paths.length > 0) return { status: 'needs', paths: someOf(paths) };
  const kind = (before && kindOf(before)) ?? kindOf(after);
  if (!kind) return { status: 'parsed', problems: [], changes: [], urls: [] };

  const changes = changesFrom((tell) => {
    if (!before) return;
    const compare = schemaComparer(before, after, tell);
    if (kind === 'OpenAPI') compareOperations(before, after, compare, tell);
    else compare(before.root, after.root, 'the schema', true);
    compareNamedSchemas(before, after, compare, tell);
  });
  const remote = after.references.flatMap(({ ref, status }) => (status === 'remote' ? ref : []));
  const urls = someOf([...remote, ...(kind === 'OpenAPI' ? addressesOf(after) : [])]);
  return { status: 'parsed', kind, problems: problemsOf(after, kind, question.text), changes, urls };
}

void serve<ContractQuestion>((question) =>
  orInvalid<object>(() => (/\.txt$/i.test(question.path) ? aboutLlmsText(question) : aboutData(question))),
);
