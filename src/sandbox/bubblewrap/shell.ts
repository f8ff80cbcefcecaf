import { shellWord } from '../../support/text.ts';

export type Word = string | number;

export const words = (...parts: Word[]): string => parts.map((part) => shellWord(String(part))).join(' ');

export const writeFile = (path: string, lines: string[]): string => `${words('printf', '%s\\n', ...lines)} >${path}`;

export const octal = (byte: number): string => `\\${byte.toString(8).padStart(3, '0')}`;
