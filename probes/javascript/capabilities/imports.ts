import type { Node } from 'oxc-parser';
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
