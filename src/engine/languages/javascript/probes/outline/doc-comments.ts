import { type Node, parseSync, type TSType } from 'oxc-parser';
import type { ParsedFile } from '../parse.ts';

export interface Tag {
  tag: string;
  type: string;
  name: string;
  isOptional: boolean;
}

const TYPED_TAG =
  /@(param|arg|argument|property|prop|typedef)\s+\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}\s*(\[?)\s*([\w$.[\]]*[\w$])/g;

export function tagsIn(comment: string): Tag[] {
  const text = comment.replace(/^[ \t]*\*/gm, '');
  return [...text.matchAll(TYPED_TAG)].map(([, tag = '', type = '', bracket, name = '']) => ({
    tag,
    type,
    name,
    isOptional: !!bracket || type.endsWith('='),
  }));
}

/** The doc comment before a function, or before the statement or member that it is the value of. */
export function docCommentOf(node: Node, { comments, text }: ParsedFile): string {
  for (
    let holder: Node | null | undefined = node;
    holder && !/^(Program|BlockStatement|ClassBody|ObjectExpression)$/.test(holder.type);
    holder = holder.parent
  ) {
    const { start } = holder;
    const comment = comments.findLast(({ end, type }) => end <= start && type === 'Block');
    if (comment && /^(\s|\/\/.*)*$/.test(text.slice(comment.end, start))) return comment.value;
  }
  return '';
}

/** JSDoc's notation for a type, written as TypeScript's. */
function asTypeScript(type: string): string {
  return type
    .replace(/^\.\.\.|=$|!/g, '')
    .replace(/\.</g, '<')
    .replace(/\bfunction\b(\s*\([^()]*\)(\s*:\s*[\w*]+)?)?/g, 'Function')
    .replace(/\barray\b/g, 'Array')
    .replace(/\bbool\b/g, 'boolean')
    .replace(/\b(int|integer|float|Integer)\b/g, 'number')
    .replace(/\*|\b[mM]ixed\b/g, 'any')
    .replace(/^\?(?=.)|(?<=\w)\?$/, (_, at: number) => (at === 0 ? 'null|' : '|null'))
    .replace(/import\([^)]*\)\./g, '');
}

/** The type of `tags[0]`, with the fields that later tags such as `options.size` give it. */
export function typeOfTags(own: Tag, fields: readonly Tag[]): TSType | undefined {
  const members = fields.map(
    ({ name, type, isOptional }) =>
      `${JSON.stringify(name.split('.').at(-1))}${isOptional || own.isOptional ? '?' : ''}: ${asTypeScript(type)}`,
  );
  const record = `{ ${members.join('; ')} }`;
  const written =
    members.length > 0 ? asTypeScript(own.type).replace(/\b[oO]bject\b/, () => record) : asTypeScript(own.type);
  const [statement] = parseSync('type.ts', `type T = ${written}`).program.body;
  return statement?.type === 'TSTypeAliasDeclaration' ? statement.typeAnnotation : undefined;
}
