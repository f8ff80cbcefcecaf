import type { Node } from 'oxc-parser';
import { isAssigned, patternAround, type Scopes, valueWritten } from '../scopes.ts';
import { carrierOf, dottedName, isTested } from '../tree.ts';
import type { Usage } from './rules.ts';

/** Whether every later use of what is put in `target` is seen in this file. */
function isFollowed(target: Node, scopes: Scopes): boolean {
  if (target.type === 'AssignmentPattern') return isFollowed(target.left, scopes);
  if (patternAround(target).parent?.parent?.parent?.type === 'ExportNamedDeclaration') return false;
  return target.type === 'ObjectPattern' || (target.type === 'Identifier' && !!scopes.bindingOf(target));
}

/** How the value of a node is used; undefined where only a member of it is, which is a node of its own. */
export function usageOf(node: Node, scopes: Scopes): Usage | undefined {
  if (node.type === 'Property') return isFollowed(node.value, scopes) ? 'named' : 'passed';
  if (node.parent?.type.match(/^Import\w*Specifier$/)) return 'named';
  const value = carrierOf(node);
  const { parent } = value;
  if (isTested(value)) return 'tested';
  switch (parent?.type) {
    case 'MemberExpression':
      return parent.object === value ? undefined : 'passed';
    case 'TSQualifiedName':
      return undefined;
    case 'CallExpression':
    case 'NewExpression':
      return parent.callee === value ? 'called' : 'passed';
    case 'TaggedTemplateExpression':
      return 'called';
    case 'VariableDeclarator':
      return isFollowed(parent.id, scopes) ? 'named' : 'passed';
    case 'AssignmentPattern':
      return isFollowed(parent.left, scopes) ? 'named' : 'passed';
    case 'AssignmentExpression':
      return isAssigned(node) || (isFollowed(parent.left, scopes) && usageOf(parent, scopes) !== 'passed')
        ? 'named'
        : 'passed';
    case 'ExpressionStatement':
    case 'TSImportEqualsDeclaration':
      return 'named';
    default:
      return 'passed';
  }
}

/** Whether an expression is a position in a list, which cannot name a method. */
export function isIndex(node: Node, scopes: Scopes): boolean {
  const isNumber = (value: Node | undefined) =>
    value?.type === 'UpdateExpression' ||
    (value?.type === 'Literal' && typeof value.value === 'number') ||
    (value?.type === 'BinaryExpression' && /^[-*/%|&]$/.test(value.operator)) ||
    (value?.type === 'MemberExpression' && !value.computed && value.property.name === 'length');
  if (node.type === 'BinaryExpression' && node.operator === '+')
    return isIndex(node.left, scopes) && isIndex(node.right, scopes);
  const values = (scopes.bindingOf(node)?.writes ?? []).flatMap((write) => valueWritten(write) ?? []);
  return isNumber(node) || (values.length > 0 && values.every(isNumber));
}

/** Whether an expression is a table that the file writes out itself. */
export function isLocalTable(node: Node, scopes: Scopes): boolean {
  const table = scopes.definitionOf(node);
  const isFrozen = table.type === 'CallExpression' && dottedName(table.callee) === 'Object.freeze';
  return /^(Object|Array)Expression$/.test((isFrozen ? table.arguments[0] : table)?.type ?? '');
}
