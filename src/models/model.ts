import { type Effort, keyVariables, type ModelRole, modelEntry, type ProviderName } from '../config/models.ts';
import { CONFIG_FILE, type RepoConfig } from '../config/repo-config.ts';
import type { Settings } from '../config/settings.ts';
import { SluiceError } from '../support/errors.ts';

export interface Model {
  provider: ProviderName;
  name: string;
  /** Undefined for the maker's own service, whose client knows the address. */
  url: string | undefined;
  /** For messages: the model and its server. */
  label: string;
  context: number;
  maxOutput: number | undefined;
  effort: Effort | undefined;
  parallel: number;
  silenceMs: number;
  /** A function, so that a model which is logged shows no key. */
  key(): string | undefined;
  /** Hides the key of every role. */
  hideKeys(text: string): string;
}

const DEFAULT_CONTEXT = { ollama: 32_768, openai: 128_000, anthropic: 200_000 };
const OLLAMA_URL = 'http://127.0.0.1:11434';
const LOCAL_HOST =
  /^(127|10|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+)+$|^\[(::1|f[cd].*)\]$|^[\w-]+$|\.(local|localhost|lan|internal)$|^0\.0\.0\.0$/;
/** Local servers take any word as a key, and hiding such a word would spoil the code in a prompt. */
const SHORTEST_REAL_KEY = 12;

export function requireModel(models: RepoConfig['models'], role: ModelRole) {
  const entry = modelEntry(models, role);
  if (!entry)
    throw new SluiceError(`No model is set for the role "${role}".`, {
      mend: `Commit one in ${CONFIG_FILE}, as in: models: { default: { provider: ollama, model: "qwen2.5-coder:7b" } }`,
    });
  return entry;
}

/** `config` must be the base's: it decides where the code and a key are sent. */
export function modelFor(
  role: ModelRole,
  { models }: Pick<RepoConfig, 'models'>,
  settings: Pick<Settings, 'LLM_TURN_TIMEOUT_MS'>,
  env: Record<string, string | undefined>,
): Model {
  const entry = requireModel(models, role);
  const { provider, model: name, key_env } = entry;
  const key = key_env && env[key_env]?.trim();
  if (key_env && !/^[!-~]+$/.test(key ?? ''))
    throw new SluiceError(`${key_env}, the key for ${name}, ${key ? 'holds more than a key' : 'is not set'}.`, {
      mend: "Set it to the key alone, in Sluice's environment.",
    });

  const keys = keyVariables(models)
    .map((variable) => env[variable]?.trim() ?? '')
    .filter(({ length }) => length >= SHORTEST_REAL_KEY);
  const url = entry.url?.replace(/\/+$/, '') ?? (provider === 'ollama' ? OLLAMA_URL : undefined);
  const isLocal = provider === 'ollama' || (url !== undefined && LOCAL_HOST.test(new URL(url).hostname));
  return {
    provider,
    name,
    url,
    label: `${name} at ${url ?? provider}`,
    context: entry.context ?? DEFAULT_CONTEXT[provider],
    maxOutput: entry.max_output,
    effort: entry.effort,
    parallel: entry.parallel ?? (isLocal ? 1 : Number.POSITIVE_INFINITY),
    silenceMs: settings.LLM_TURN_TIMEOUT_MS,
    key: () => key,
    hideKeys: (text) => keys.reduce((rest, each) => rest.replaceAll(each, '[key]'), text),
  };
}

/** For providers that must be told, or would otherwise write without end. */
export const outputLimit = ({ maxOutput, context }: Model): number =>
  maxOutput ?? Math.min(16_384, Math.floor(context / 2));
