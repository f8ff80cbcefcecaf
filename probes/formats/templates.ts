import type { Format } from '../../src/engine/formats/index.ts';
import type { SyntaxQuestion } from '../../src/engine/formats/protocol.ts';

const ANY_TAG = /\{\{|\{%|<%|<\?php|\$\{/;
const FRONT_MATTER = /^---\r?\n/;

/** A placeholder inside a string is plain data, so only a tag that stands where the format has no room for it counts. */
const SIGNS: Partial<Record<Format, (text: string) => boolean>> = {
  json: (text) => FRONT_MATTER.test(text) || ANY_TAG.test(text.replace(/"(?:[^"\\\n]|\\.)*"?/g, '')),
  yaml: (text) => /^[ \t]*(- +)?([^#\n'" ]+: +)?(\{\{|\{%|<%|@\w+@)/m.test(text),
  css: (text) => FRONT_MATTER.test(text) || ANY_TAG.test(text),
};

export const isTemplate = ({ format, text }: SyntaxQuestion): boolean => SIGNS[format]?.(text) ?? false;
