import { readIfThere } from '../../../support/files.ts';
import { HOME_PATH, type Installation, type RegistryAccess } from '../../languages/toolchain.ts';
import { secretsInUrls, secretsInVariables } from './credentials.ts';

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
