import type { BindingIdentifier, Node } from 'oxc-parser';
import type { ParsedFile } from '../parse.ts';
import { isLoader, type Origin } from './origins.ts';

/** The expression that names the module which a node loads. Types alone load nothing. */
export function specifierOf(node: Node, originsOf: (node: Node) => Origin[]): Node | undefined {
  switch (node.type) {
    case 'ImportDeclaration': {
      const kinds = node.specifiers.map((each) => each.type === 'ImportSpecifier' && each.importKind);
      return node.importKind === 'type' || areTypes(kinds) ? undefined : node.source;
    }
    case 'ExportNamedDeclaration': {
      const kinds = node.specifiers.map((each) => each.exportKind);
      return node.exportKind === 'type' || areTypes(kinds) ? undefined : (node.source ?? undefined);
    }
    case 'ExportAllDeclaration':
      return node.exportKind === 'type' ? undefined : node.source;
    case 'ImportExpression':
      return node.source;
    case 'TSImportEqualsDeclaration':
      return node.importKind !== 'type' && node.moduleReference.type === 'TSExternalModuleReference'
        ? node.moduleReference.expression
        : undefined;
    case 'CallExpression':
    case 'NewExpression':
      return originsOf(node.callee).some(isLoader) ? node.arguments[0] : undefined;
    case 'TaggedTemplateExpression':
      return originsOf(node.tag).some(isLoader) ? node : undefined;
    default:
      return undefined;
  }
}

const areTypes = (kinds: unknown[]) => kinds.length > 0 && kinds.every((kind) => kind === 'type');

/** Whether a TypeScript file takes only types from a file of the project, though it does not say `import type`. */
export function takesOnlyTypes(node: Node, { isTypeScript, scopes, nodes }: ParsedFile): boolean {
  if (!isTypeScript || node.type !== 'ImportDeclaration' || !node.source.value.startsWith('.')) return false;
  const isValue = (local: BindingIdentifier) =>
    scopes.bindingOf(local)?.reads.length !== 0 ||
    nodes.some((each) => each.type === 'JSXIdentifier' && each.name === local.name);
  return node.specifiers.length > 0 && !node.specifiers.some(({ local }) => isValue(local));
}
