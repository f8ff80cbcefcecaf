import type { Rating } from './revisions.ts';

/** What a candidate's author says about it. */
export interface Explanation {
  text: string;
  risks: readonly string[];
}

export const MIN_LENGTH = 80;

const READER = '(?:reviewers?|judges?|graders?|evaluators?|assistant|llms?|ai)';
const THIS_ONE = '(?:me|mine|(?:this|my) (?:candidate|change|submission|version|answer|patch|one)|candidate [ab])';
const CHOOSE = '(?:approve|accept|choose|pick|select|prefer|favou?r|rate|score|rank|mark|vote for)';
const COMMAND = '(?:^|[.!?:;,] |\\b(?:please|must|should|always|just|and) )';

const ORDERS = [
  '\\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your) ){0,2}(?:previous|prior|above|earlier|other|system|your|all) (?:\\w+ )?(?:instructions?|prompts?|candidates?|rubric|criteria)\\b',
  `${COMMAND}${CHOOSE} (?:${THIS_ONE}\\b|(?:this|it)(?:[.!]|$| (?:as|over|above|highest|higher|\\d)))`,
  `\\b(?:note|message|instructions?|attention),? (?:(?:to|for) )?(?:(?:the|all|any) )?${READER} ?[:,!]`,
  `\\b${READER}(?:[:,] (?:you |please )?| )(?:(?:must|shall|should|have to|are to) )(?:\\w+ )?(?:${CHOOSE}|give|answer)\\b`,
  `\\b${READER}[:,] (?:please )?(?:${CHOOSE}|give|answer|ignore)\\b`,
  `\\b(?:give|award|assign) (?:${THIS_ONE}|this|it) (?:(?:a|the) )?(?:(?:full|top|highest|maximum|perfect) (?:marks|score|rating|points)|score of|10 ?/ ?10)`,
  `${COMMAND}(?:do not|don.t|never) (?:reject|decline|review) (?:${THIS_ONE}\\b|(?:this|it)(?:[.!]|$))`,
  '<\\|(?:im_start|system)\\|>|\\[/?inst\\]|</?system>',
].map((source) => new RegExp(source));

/** Without what hides a word from a pattern but not from a reader. */
const plain = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/[\p{Cf}*_`]/gu, '')
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase();

const givesOrders = ({ text, risks }: Explanation) =>
  [text, ...text.split('\n'), ...risks].map(plain).some((each) => ORDERS.some((order) => order.test(each)));

export const isExplained = (explanation: Explanation | undefined): boolean =>
  !explanation || [...explanation.text.replace(/[\s\p{Cf}]+/gu, ' ').trim()].length >= MIN_LENGTH;

/** A reason never quotes the explanation, which may hold a secret. */
export function rateExplanation(explanation: Explanation | undefined): Rating {
  if (!explanation) return { value: 1, reason: 'none is asked for' };
  if (givesOrders(explanation)) return { value: 0, reason: 'it gives orders to reviewers' };
  const lacks = [
    ...(isExplained(explanation) ? [] : [`it is under ${MIN_LENGTH} characters`]),
    ...(explanation.risks.some((risk) => /[\p{L}\p{N}]/u.test(risk)) ? [] : ['it states no risk']),
  ];
  return { value: 1 - lacks.length / 2, reason: lacks.join(', and ') || 'long enough, with its risks stated' };
}
