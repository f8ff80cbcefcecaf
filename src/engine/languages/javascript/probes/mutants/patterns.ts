const TOKEN =
  /\\[pPu]\{[^}]*\}|\\k<[^>]*>|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]*>|:)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;

const swapCase = (letter: string) => (letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase());

function alternativesTo(token: string): string[] {
  if (/^(\^|\$|\\[bB])$/.test(token) || /^([*+?]|\{\d)/.test(token)) return [''];
  if (/^\\[dswDSW]$|^\\[pP]\{/.test(token)) return [`\\${swapCase(token.charAt(1))}${token.slice(2)}`];
  if (/^\(\?<?[=!]$/.test(token)) return [token.slice(0, -1) + (token.endsWith('=') ? '!' : '=')];
  if (token.startsWith('[^')) return [`[${token.slice(2)}`];
  return token.startsWith('[') ? [`[^${token.slice(1)}`] : [];
}

function isValid([pattern, flags]: [string, string]): boolean {
  try {
    // An empty pattern, or one that starts with a star, would open a comment.
    return /^[^*]/.test(pattern) && !!new RegExp(pattern, flags);
  } catch {
    return false;
  }
}

/** Literals that lack one anchor, quantifier or flag, or have one class or look-around negated. */
export function mutatedPatterns(pattern: string, flags: string): string[] {
  const edited = Array.from(pattern.matchAll(TOKEN)).flatMap(({ 0: token, index }) =>
    alternativesTo(token).map((other): [string, string] => [
      pattern.slice(0, index) + other + pattern.slice(index + token.length),
      flags,
    ]),
  );
  const unflagged = [...flags.replace(/[^gim]/g, '')].map((flag): [string, string] => [
    pattern,
    flags.replace(flag, ''),
  ]);
  return [...edited, ...unflagged].filter(isValid).map(([source, kept]) => `/${source}/${kept}`);
}
