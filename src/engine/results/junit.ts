import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { MAX_NESTING, TOO_DEEP } from '../../support/json.ts';
import { caseFrom } from './case-lines.ts';
import type { TestCase, TestReport } from './command.ts';
import { readReport } from './failure.ts';

/** An element as the parser gives it in document order: its children under its name, its attributes under `:@`. */
type Node = Record<string, unknown>;

const NOT_XML = /[^\P{Cc}\t\n\r]/gu;
const MARKUP = /<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<!--[\s\S]*?(?:-->|$)|<!(DOCTYPE|ENTITY)/gi;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  htmlEntities: true,
  maxNestedTags: MAX_NESTING,
});

const childrenOf = (node: Node, name: string) => node[name] as Node[] | undefined;
const attributesOf = (node: Node) => (node[':@'] ?? {}) as Record<string, string | undefined>;

/** The titles of a case, from its attributes and the names of the suites around it. */
type Titles = (test: { name: string; classname: string; suites: string[] }) => string[];

const ALL_TITLES: Titles = ({ suites, classname, name }) => [...new Set([...suites, classname, name])];

export function readJunit(report: string, titlesOf = ALL_TITLES): TestReport {
  return readReport('JUnit XML', report, (text) => {
    // Runners copy a test's output into the report as it is, colours included.
    // biome-ignore lint/suspicious/noControlCharactersInRegex: ESC starts a colour
    const xml = text.replace(/\x1b\[[\d;]{0,20}m/g, '').replace(NOT_XML, '');
    for (const [, declaration] of xml.matchAll(MARKUP)) if (declaration) throw new Error('it has a document type');
    const validity = XMLValidator.validate(xml);
    if (validity !== true) throw new Error(`line ${validity.err.line}: ${validity.err.msg}`);
    const roots: Node[] = parsed(xml);
    if (!roots.some((root) => root.testsuites ?? root.testsuite)) throw new Error('it has no <testsuite>');
    return casesIn(roots, [], titlesOf);
  });
}

function parsed(xml: string): Node[] {
  try {
    return parser.parse(xml);
  } catch (error) {
    // The parser's errors have no class or code, and this one does not name the limit.
    throw /nested tags/i.test((error as Error).message) ? new Error(`it ${TOO_DEEP}`) : error;
  }
}

function casesIn(nodes: Node[], suites: string[], titlesOf: Titles): TestCase[] {
  return nodes.flatMap((node) => {
    if (node.testcase) return caseOf(node, suites, titlesOf);
    const suite = childrenOf(node, 'testsuite');
    if (suite) return casesIn(suite, [...suites, attributesOf(node).name ?? ''], titlesOf);
    return casesIn(childrenOf(node, 'testsuites') ?? [], suites, titlesOf);
  });
}

function caseOf(node: Node, suites: string[], titlesOf: Titles): TestCase {
  const { name = '', classname = '', file } = attributesOf(node);
  const children = childrenOf(node, 'testcase') ?? [];
  const failure = children.find((child) => child.failure ?? child.error);
  const body = failure && (childrenOf(failure, 'failure') ?? childrenOf(failure, 'error'));
  const text = body?.map((part) => part['#text'] ?? '').join('\n') ?? '';
  const message = (failure && attributesOf(failure).message) ?? '';
  return caseFrom({
    titles: titlesOf({ name, classname, suites }),
    file,
    // A test that is marked as still to do may have both.
    status: children.some((child) => child.skipped) ? 'skipped' : failure ? 'failed' : 'passed',
    error: text.includes(message) ? text : `${message}\n${text}`,
  });
}
