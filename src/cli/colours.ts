import { styleText } from 'node:util';

const STYLES = ['bold', 'dim', 'red', 'green', 'yellow', 'cyan'] as const;

export type Colours = Record<(typeof STYLES)[number], (text: string) => string>;

function palette(on: boolean): Colours {
  const paint = (style: keyof Colours) => (text: string) =>
    on && text !== '' ? styleText(style, text, { validateStream: false }) : text;
  return Object.fromEntries(STYLES.map((style) => [style, paint(style)])) as Colours;
}

export const isTerminal = (stream: NodeJS.WriteStream): boolean => stream.isTTY === true && process.env.TERM !== 'dumb';

export function coloursFor(stream: NodeJS.WriteStream): Colours {
  return palette(isTerminal(stream) && !process.env.NO_COLOR);
}
