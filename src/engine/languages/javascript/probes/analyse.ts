import type { Node } from 'oxc-parser';
import type { Analysis, SourceText } from '../../analysis.ts';
import { publicApi } from './api/index.ts';
import { findCapabilities } from './capabilities/index.ts';
import { findElisions } from './elisions.ts';
import { measure } from './measurements.ts';
import { parse } from './parse.ts';

const FLOW_PRAGMA = /^\s*(\/\/|\/?\*+).*@(no)?flow\b/m;

function runs(node: Node): boolean {
  if ('declare' in node && node.declare) return false;
  switch (node.type) {
    case 'ImportDeclaration':
      return node.importKind !== 'type' && node.specifiers.length === 0;
    case 'ExportAllDeclaration':
      return node.exportKind !== 'type';
    case 'ExportNamedDeclaration':
      if (node.declaration) return runs(node.declaration);
      return node.exportKind !== 'type' && node.specifiers.some(({ exportKind }) => exportKind !== 'type');
    case 'ExportDefaultDeclaration':
      return runs(node.declaration);
    case 'TSModuleDeclaration':
      return node.body?.body.some(runs) ?? false;
    default:
      return !/^(TSInterfaceDeclaration|TSTypeAliasDeclaration|TSDeclareFunction|EmptyStatement)$/.test(node.type);
  }
}

export function analyse(source: SourceText): Analysis {
  const dialect = FLOW_PRAGMA.test(source.text.slice(0, 2000).replace(/\s+\n/g, '\n')) ? 'Flow' : undefined;
  const outcome = parse(source);
  if (outcome.status === 'invalid') return { ...outcome, dialect };
  const { file } = outcome;
  return {
    status: 'parsed',
    dialect,
    hasRuntimeCode: !file.isDeclarations && file.program.body.some(runs),
    ...findCapabilities(file),
    api: publicApi(file),
    elisions: findElisions(file),
    measurements: measure(file),
  };
}
