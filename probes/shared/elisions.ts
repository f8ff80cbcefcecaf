const SUBJECT = '(code|file|functions?|methods?|class|implementation|logic|body|exports?|content|module)';
const ELISION = new RegExp(
  [
    String.raw`^(\.{3}|…)$`,
    String.raw`^\W*(unchanged|same as (before|above)|as before|no changes?( here)?)\W*$`,
    String.raw`^\W*(the )?(rest|remainder) of (the |your )?(\w+ )?${SUBJECT}\W*$`,
    String.raw`^(\.{3}|…)\W*(the )?(rest|existing|remaining|other|previous|original)\b`,
    String.raw`^\W*(keep )?(existing|original|previous) ${SUBJECT}( (goes )?here)?\W*$`,
    String.raw`\b(rest|everything else|${SUBJECT}) (\w+ ){0,3}\W?(unchanged|(stays?|remains?) the same|omitted|as before)\b`,
    String.raw`\bomitted for brevity\b`,
  ].join('|'),
  'i',
);

/** Whether the text of a comment stands in for code that was left out. */
export const isElision = (text: string): boolean => text.length <= 120 && ELISION.test(text);
