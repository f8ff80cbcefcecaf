import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { SluiceError } from '../../../support/errors.ts';
import { readIfThere } from '../../../support/files.ts';
import { HOME_PATH, type Installation, type RegistryAccess, type Variables } from '../../languages/toolchain.ts';

const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;
const CERTIFICATE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'GIT_SSL_CAINFO', 'CURL_CA_BUNDLE'];

/** All that an install is given of the owner's environment and files. */
export async function accessFor(installations: Installation[], passed: string[]): Promise<RegistryAccess> {
  const owner = process.env;
  const { env, files, secrets }: RegistryAccess = { env: {}, files: {}, secrets: [] };
  for (const installation of installations) {
    const access = await installation.access(owner);
    Object.assign(env, access.env);
    Object.assign(files, access.files);
    secrets.push(...access.secrets);
  }
  for (const [name, value] of Object.entries(owner)) {
    if (value !== undefined && /^[A-Za-z_]\w*$/.test(name) && (PROXY_VARIABLE.test(name) || passed.includes(name)))
      env[name] = value;
  }
  for (const name of CERTIFICATE_VARIABLES) {
    const certificates = await readIfThere(owner[name]);
    if (!certificates) continue;
    files[`.${name}.pem`] = certificates;
    env[name] = `${HOME_PATH}/.${name}.pem`;
  }
  const inUrls = secretsInUrls([...Object.values(env), ...Object.values(files)].join('\n'));
  return { env, files, secrets: [...secrets, ...secretsInVariables(env), ...inUrls] };
}

export const SECRET_NAME = /token|secret|passw|credential|(^|_)(auth|key|apikey|pass|pat|ident)(_|$)/i;
export const LOOKS_RANDOM = /^(?=.*\d)(?=.*[a-z])[\w+=-][\w+/=-]{19,}$/i;
export const SWITCH = /^(true|false|on|off|yes|no|\d{0,3})$/i;

function secretsInVariables(env: Variables): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    (SECRET_NAME.test(name) && !value.startsWith('/')) || LOOKS_RANDOM.test(value) ? value : [],
  );
}

/** The password in each `scheme://user:password@host`, or the user where a token stands alone. */
export function secretsInUrls(text: string): string[] {
  return [...text.matchAll(/:\/\/([^\s/:@]*)(?::([^\s/@]+))?@/g)].flatMap(
    ([, user = '', password]) => password ?? (LOOKS_RANDOM.test(user) ? user : []),
  );
}

/** The texts to look for. A secret that could be an ordinary word counts only where a credential would stand. */
function formsOf(secrets: string[]): string[] {
  const lines = secrets
    .flatMap((secret) => secret.split(/\r?\n/))
    .filter((line) => !SWITCH.test(line) && !line.startsWith('-----'));
  const forms = lines.flatMap((secret) =>
    secret.length >= 16 || (secret.length >= 8 && /\d/.test(secret) && /[a-z]/i.test(secret))
      ? [secret, encodeURIComponent(secret), Buffer.from(secret).toString('base64')]
      : [
          `:${secret}@`,
          ...['_authToken', '_password', 'TOKEN', 'PASSWORD', 'SECRET', 'KEY'].flatMap((key) => [
            `${key}=${secret}`,
            `${key}="${secret}"`,
          ]),
        ],
  );
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}

/** Keeps the length, so that a binary file stays whole. */
function mask(content: Buffer, forms: string[]): Buffer {
  for (const form of forms) {
    const blank = Buffer.from(form)
      .toString('latin1')
      .replace(/[^:@="]/g, 'x');
    for (let at = content.indexOf(form); at >= 0; at = content.indexOf(form, at + blank.length))
      content.write(blank, at, 'latin1');
  }
  return content;
}

/** Output is only read, so even a secret that is an ordinary word is hidden in it. */
export const maskText = (text: string, secrets: string[]): string =>
  mask(Buffer.from(text), [
    ...formsOf(secrets),
    ...secrets.filter((secret) => secret.length > 3 && !SWITCH.test(secret)),
  ]).toString();

/** Overwrites each secret wherever it stands in a file under `folder`. */
export async function maskFiles(folder: string, secrets: string[]): Promise<void> {
  const forms = formsOf(secrets);
  if (forms.length === 0) return;
  // `grep -r` follows no link, and the secrets stay out of its arguments, which every user can read.
  const grep = spawn('grep', ['-rlaF', '--null', '-f', '-', '--', folder], {
    env: { PATH: process.env.PATH, LC_ALL: 'C' },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  grep.stdin.on('error', () => {}).end(forms.join('\n'));
  const [listed, [code]] = await Promise.all([buffer(grep.stdout), once(grep, 'close')]);
  if (code !== 0 && code !== 1) throw new SluiceError('Sluice could not search what `prepare` left for credentials.');
  for (const name of listed.toString('latin1').split('\0').slice(0, -1)) {
    const path = Buffer.from(name, 'latin1');
    await writeFile(path, mask(await readFile(path), forms));
  }
}
