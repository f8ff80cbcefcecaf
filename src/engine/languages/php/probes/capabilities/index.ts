import { findInvisible } from '../../../../../../probes/shared/analysis.ts';
import type { CapabilityUse, Import } from '../../../analysis.ts';
import { OWN_FOLDER, textsOf } from '../constants.ts';
import type { ParsedFile } from '../parse.ts';
import { isWritten, scopesOf } from '../scopes.ts';
import { is, isClassLike, isName, isString, type Node, nameOf, supertypesOf } from '../tree.ts';
import { type Use, usesOfCall, usesOfClass, usesOfPath } from './calls.ts';
import { capabilityOfClass } from './catalogue.ts';

const SUPERGLOBAL = /^\$(_(ENV|SERVER|GET|POST|REQUEST|COOKIE|FILES|SESSION)|GLOBALS)$/;
const MAX_USES = 2000;

const isInclude = (node: Node): boolean => /^(include|require)(_once)?_expression$/.test(node.kind);

function usesOfSuperglobal(node: Node, file: ParsedFile): Use[] {
  const { parent, text: subject } = node;
  const key = is(parent, 'subscript_expression') && parent?.children[0] === node && textsOf(parent.children[1], file);
  const target = key ? key.join() : undefined;
  if (isWritten(node) || subject === '$GLOBALS')
    return [{ capability: 'global_change', subject, target: target ?? subject }];
  return [{ capability: 'environment', subject, target }];
}

/** The classes that a node loads. A type, a `catch` and `::class` load none. `undefined` is one of a computed name. */
function classesLoadedBy(node: Node, file: ParsedFile): (string | undefined)[] {
  const { names } = file;
  if (isClassLike(node) || is(node, 'anonymous_class'))
    return Object.values(supertypesOf(node)).flatMap((each) => each.map((name) => names.ofClass(name)));
  const [subject] = node.children;
  const isNew = is(node, 'object_creation_expression');
  if (!subject || !(isNew || is(node, 'scoped_call_expression', 'scoped_property_access_expression'))) return [];
  if (is(subject, 'anonymous_class', 'relative_scope') || /^(self|static|parent|\$this)$/i.test(subject.text))
    return [];
  if (isName(subject)) return [names.ofClass(subject)];
  const isOwnClass = ({ text }: Node) => /^(get_called_class\(\)|get_class\(\$this\)|\$this::class)$/.test(text);
  const { writes } = scopesOf(file)(subject);
  if (writes.length > 0 && writes.every(({ source }) => isOwnClass(source))) return [];
  return textsOf(subject, file)?.map((name) => name.replace(/^\\/, '')) ?? (isNew ? [undefined] : []);
}

function usesAt(node: Node, file: ParsedFile): Use[] {
  const { kind, text: subject } = node;
  if (kind.endsWith('call_expression')) return usesOfCall(node, file);
  if (kind === 'shell_command_expression') return [{ capability: 'process', subject: 'a command in backticks' }];
  if (kind === 'exit_statement') return [{ capability: 'exit', subject: 'exit' }];
  if (
    kind === 'name' &&
    /^(exit|die)$/i.test(subject) &&
    !/call|access|declaration|variable|const|argument$|enum/.test(node.parent?.kind ?? '')
  )
    return [{ capability: 'exit', subject }];
  if (kind === 'variable_name' && SUPERGLOBAL.test(subject)) return usesOfSuperglobal(node, file);
  if (kind === 'global_declaration')
    return node.children.map(({ text }) => ({
      capability: 'global_change',
      subject: `global ${text}`,
      target: text.slice(1),
    }));
  if (kind === 'dynamic_variable_name' && !isString(node.parent))
    return [{ capability: 'escape', subject, target: '$$' }];
  if (kind === 'namespace_definition' && capabilityOfClass(nameOf(node)) === 'test_framework')
    return [{ capability: 'global_change', subject: `namespace ${nameOf(node)}`, target: nameOf(node) }];
  if (!isInclude(node)) return [];
  const isFixed = textsOf(node.children[0], file);
  return [
    ...usesOfPath(node.children[0], file),
    ...(isFixed ? [] : [{ capability: 'computed_import' as const, subject }]),
  ];
}

/** An included path starts with `./` or `/`, which no class does. */
function includedBy(node: Node, file: ParsedFile): string[] {
  const paths = (isInclude(node) && textsOf(node.children[0], file)) || [];
  return paths.map((path) =>
    /^\/|:/.test(path) ? `/${path}`.replace('//', '/') : `./${path.replace(`${OWN_FOLDER}/`, '')}`,
  );
}

export function findCapabilities(file: ParsedFile): { capabilities: CapabilityUse[]; imports: Import[] } {
  const [uses, imports] = [new Map<string, CapabilityUse>(), new Map<string, Import>()];
  const keep = (use: CapabilityUse) => {
    const key = `${use.capability} ${use.target}`;
    if (!uses.has(key) && uses.size < MAX_USES) uses.set(key, { ...use, subject: use.subject.slice(0, 100) });
  };
  for (const node of file.nodes) {
    const classes = classesLoadedBy(node, file);
    const ofClasses = classes.flatMap((name): Use[] =>
      name === undefined ? [{ capability: 'computed_import', subject: node.text, target: 'class' }] : usesOfClass(name),
    );
    for (const use of [...usesAt(node, file), ...ofClasses]) keep({ ...use, ...file.positionAt(node.start) });
    for (const specifier of [...classes, ...includedBy(node, file)])
      if (specifier && !imports.has(specifier)) imports.set(specifier, { specifier, ...file.positionAt(node.start) });
  }
  findInvisible({ ...file, strings: file.nodes.filter((node) => isString(node) || is(node, 'text')) }).forEach(keep);
  return { capabilities: [...uses.values()], imports: [...imports.values()] };
}
