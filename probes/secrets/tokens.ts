import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { bitsPerCharacter, isBlanked, placeOf, type Span } from './looks.ts';

// secretlint's profiler searches all earlier marks at each new one, which takes minutes over a thousand files.
Object.assign(performance, { mark() {} });

/**
 * The rules of secretlint that are used. Left out: `filter-comments`, which lets a comment end the scan; those that
 * go by a file's name; and those for URLs and private keys, which have wider rules beside this file.
 */
const SECRETLINT_KINDS: Record<string, string> = {
  '1password': '1Password token',
  anthropic: 'Anthropic key',
  aws: 'AWS key id',
  github: 'GitHub token',
  linear: 'Linear key',
  npm: 'npm token',
  openai: 'OpenAI key',
  sendgrid: 'SendGrid key',
  shopify: 'Shopify token',
  slack: 'Slack token',
};

const kindOf = (ruleId: string) => SECRETLINT_KINDS[ruleId.replace('@secretlint/secretlint-rule-', '')];

const config = {
  rules: rules
    .filter((rule) => kindOf(rule.meta.id))
    .map((rule) => ({
      id: rule.meta.id,
      rule,
      options: { enableIDScanRule: true },
      // An account's number is no secret, and the place of a secret key is given wrongly; assignments.ts finds it.
      allowMessageIds: rule.meta.id.endsWith('aws') ? ['AWSAccountID', 'AWSSecretAccessKey'] : [],
    })),
};

const OTHER_TOKENS: [kind: string, pattern: RegExp][] = [
  ['Stripe key', /[sr]k_(?:live|test)_[A-Za-z\d]{20,250}|whsec_[A-Za-z\d+/]{32,100}/],
  ['Anthropic key', /sk-ant-[a-z]{2,8}\d\d-[\w-]{32,200}/],
  ['OpenAI key', /sk-(?:proj|svcacct|admin)-[\w-]{32,250}|sk-[A-Za-z\d]{32,100}/],
  ['GitHub token', /gh[pousr]_[A-Za-z\d]{30,250}|github_pat_\w{50,250}/],
  ['GitLab token', /gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,250}/],
  ['Google key', /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{40,500}/],
  ['Hugging Face token', /hf_(?=[a-z]{0,33}[A-Z])[A-Za-z\d]{34}(?![A-Za-z\d])/],
  ['PyPI token', /pypi-AgE[\w-]{50,1000}/],
  ['DigitalOcean token', /do[opr]_v1_[a-f\d]{64}/],
  ['Docker Hub token', /dckr_pat_[\w-]{27,60}/],
  ['Vault token', /hv[sb]\.[\w-]{80,500}/],
  ['Telegram bot token', /\d{8,10}:AA[\w-]{33}(?![\w-])/],
  ['Discord webhook', /discord(?:app)?\.com\/api\/webhooks\/\d{17,20}\/[\w-]{60,80}/],
  ['age key', /AGE-SECRET-KEY-1[A-Z\d]{58}/],
  ['JSON Web Token', /eyJ[\w-]{8,2000}\.eyJ[\w-]{4,8000}\.[\w-]{20,1400}/],
];

// A token starts a word, or follows an escape such as \n or %20.
const START = /(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2})/.source;
const ANY_OTHER_TOKEN = new RegExp(OTHER_TOKENS.map(([, { source }]) => `${START}(${source})`).join('|'), 'g');

// secretlint compares each of its findings with every other, so it gets a text in windows that overlap.
const WINDOW = 16_384;
const LONGEST_TOKEN = 1400;

async function askSecretlint(text: string): Promise<Omit<Span, 'certain'>[]> {
  const tokens = [];
  for (let offset = 0; offset < text.length; offset += WINDOW) {
    const content = text.slice(offset, offset + WINDOW + LONGEST_TOKEN);
    const source = { content, filePath: 'text', ext: '', contentType: 'text' } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    for (const { ruleId, range } of messages)
      tokens.push({ kind: kindOf(ruleId) ?? 'token', value: content.slice(...range), start: offset + range[0] });
  }
  return tokens;
}

export async function findTokens(text: string): Promise<Span[]> {
  const known = await askSecretlint(text);
  const others = [...text.matchAll(ANY_OTHER_TOKEN)].map((match) => ({
    kind: OTHER_TOKENS[match.slice(1).findIndex(Boolean)]?.[0] ?? 'token',
    ...placeOf(match),
  }));
  // The longer of two overlapping matches goes first, so that all of the token is masked.
  return [...known, ...others]
    .filter(({ value }) => !isBlanked(value) && !/^xox.(?:-[a-z]+)+$|^xapp(?:-[a-z]+)+$/i.test(value))
    .sort((a, b) => b.value.length - a.value.length || a.start - b.start)
    .map((token) => ({ ...token, certain: true }));
}

const HEADER = /-{4,5} ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|PuTTY-User-Key-File-\d/g;
const FOOTER = /-{4,5} ?END |Private-MAC:/;
const MAX_KEY_CHARACTERS = 16_384;

/** The value is the key's body, however it is quoted, indented or joined. A header with no body is nothing. */
export function findPrivateKeys(text: string): Span[] {
  return [...text.matchAll(HEADER)].flatMap((header, position, headers) => {
    const bodyStart = header.index + header[0].length;
    const rest = text.slice(bodyStart, headers[position + 1]?.index).slice(0, MAX_KEY_CHARACTERS);
    const footer = rest.search(FOOTER);
    const body = footer === -1 ? rest : rest.slice(0, footer);
    const lines = [...body.matchAll(/(?<!\\)[A-Za-z\d+/]{40,}={0,2}/g)];
    const [first] = lines;
    if (!first || first.index > 300 || !lines.some(([line]) => bitsPerCharacter(line) >= 4)) return [];

    // A key that is cut short ends where its lines stop following each other.
    const endOf = (line: RegExpExecArray) => line.index + line[0].length;
    const last = lines.find((line, at) => (lines[at + 1]?.index ?? Number.POSITIVE_INFINITY) - endOf(line) > 40);
    const value = body.slice(first.index, footer === -1 && last ? endOf(last) : undefined);
    const start = bodyStart + first.index;
    return [{ kind: 'private key', certain: true, value: value.slice(0, endOfBase64(value)), start }];
  });
}

function endOfBase64(value: string): number {
  const last = [...value.matchAll(/(?<!\\)[A-Za-z\d+/=]{2,}/g)].at(-1);
  return last ? last.index + last[0].length : value.length;
}
