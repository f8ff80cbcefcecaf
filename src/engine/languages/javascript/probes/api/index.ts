import type { Node } from 'oxc-parser';
import type { ApiItem } from '../../../analysis.ts';
import type { ParsedFile } from '../parse.ts';
import { closest, nameOf } from '../tree.ts';
import { applyAssignments } from './assignments.ts';
import { newShape, type Shape, toItem } from './shape.ts';
import { valueReader } from './values.ts';

const DEPTHS = [6, 3, 2, 1];
const MAX_API_BYTES = 700_000;

function namesDeclaredBy(node: Node | null): Node[] {
  switch (node?.type) {
    case 'Identifier':
      return [node];
    case 'VariableDeclaration':
      return node.declarations.flatMap(namesDeclaredBy);
    case 'ObjectPattern':
      return node.properties.flatMap(namesDeclaredBy);
    case 'ArrayPattern':
      return node.elements.flatMap(namesDeclaredBy);
    case 'Property':
      return namesDeclaredBy(node.value);
    case 'AssignmentPattern':
    case 'TSQualifiedName':
      return namesDeclaredBy(node.left);
    case 'RestElement':
      return namesDeclaredBy(node.argument);
    default:
      return node && 'id' in node && !('global' in node && node.global) ? namesDeclaredBy(node.id) : [];
  }
}

/** What other files can use of this one. A file too large to describe in full is described less deeply. */
export function publicApi(file: ParsedFile): ApiItem {
  const values = valueReader(file, addExports);

  function addExports(shape: Shape, statements: Node[]): void {
    const add = (name: string | undefined, value: Shape) => shape.members.set(name ?? '', { shape: value });
    const addDeclared = (node: Node | null) => {
      for (const name of namesDeclaredBy(node)) add(nameOf(name), values.exported(name));
    };
    // In an ambient namespace every declaration is exported, unless it lists its exports.
    const listsExports = statements.some((each) => each.type === 'ExportNamedDeclaration' && !each.declaration);
    const isAmbient = (node: Node) =>
      node.parent?.type === 'TSModuleBlock' &&
      (file.isDeclarations || closest(node, (each) => 'declare' in each && !!each.declare));

    for (const node of statements) {
      if (node.type === 'ExportNamedDeclaration') {
        addDeclared(node.declaration);
        for (const { local, exported } of node.specifiers) {
          add(
            nameOf(exported),
            node.source ? values.imported(node.source, local, nameOf(local)) : values.exported(local),
          );
        }
      } else if (node.type === 'ExportDefaultDeclaration') {
        const [name] = node.declaration.type.endsWith('Expression') ? [] : namesDeclaredBy(node.declaration);
        add('default', values.exported(name ?? node.declaration));
      } else if (node.type === 'ExportAllDeclaration') {
        if (node.exported) add(nameOf(node.exported), values.imported(node.source, node));
        else shape.parents.push(values.imported(node.source, node));
      } else if (node.type === 'TSExportAssignment') {
        values.commonJs.module.members.set('exports', { shape: values.exported(node.expression) });
      } else if (!listsExports && isAmbient(node)) {
        addDeclared(node);
      }
    }
  }

  const esm = newShape('value', 0);
  applyAssignments(file, values);
  addExports(esm, file.program.body);
  const isEsm = esm.members.size + esm.parents.length > 0;
  const root = isEsm ? esm : (values.commonJs.module.members.get('exports')?.shape ?? esm);
  for (const depth of DEPTHS) {
    const api = toItem(root, depth, file.positionAt);
    if (Buffer.byteLength(JSON.stringify(api)) <= MAX_API_BYTES) return api;
  }
  return toItem(root, 0, file.positionAt);
}
