import { isElision } from '../../../../../probes/shared/elisions.ts';
import type { Analysis, Elision, SourceText } from '../../analysis.ts';
import { publicApi } from './api/index.ts';
import { findCapabilities } from './capabilities/index.ts';
import { complaintOfPhp, strayText } from './lint.ts';
import { measure } from './measure.ts';
import { type ParsedFile, parse } from './parse.ts';
import { isFunction } from './tree.ts';

function findElisions({ comments, positionAt }: ParsedFile): Elision[] {
  return comments
    .map(({ text, start, parent }) => ({
      ...positionAt(start),
      text: text.replace(/^(\/\/|#|\/\*+)|\*\/$/g, '').trim(),
      isWholeBody: parent?.kind === 'compound_statement' && parent.children.length === 0 && isFunction(parent.parent),
    }))
    .filter(({ text }) => isElision(text))
    .slice(0, 50);
}

export function analyse({ text }: SourceText): Analysis {
  const complaint = complaintOfPhp(text);
  const file = parse(text);
  const stray = strayText(file);
  // Text before the code also breaks `declare` and `namespace`, and is the better cause to name.
  const invalid = stray?.position?.line === 1 ? stray : (complaint ?? stray);
  if (invalid) return invalid;
  if (file.unread) {
    const message = 'PHP accepts it, but the grammar that the static gates use cannot read this place';
    return { status: 'invalid', message, position: file.positionAt(file.unread.start) };
  }
  return {
    status: 'parsed',
    hasRuntimeCode: true,
    ...findCapabilities(file),
    api: publicApi(file),
    elisions: findElisions(file),
    measurements: measure(file),
  };
}
