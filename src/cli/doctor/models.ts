import { MODEL_ROLES, type ModelRole, modelEntry } from '../../config/models.ts';
import { CONFIG_FILE, type RepoConfig } from '../../config/repo-config.ts';
import type { Settings } from '../../config/settings.ts';
import type { Progress } from '../../engine/progress.ts';
import { type Examined, examineModel } from '../../models/examine.ts';
import { type Model, modelFor } from '../../models/model.ts';
import { plural } from '../../support/text.ts';
import { type Examination, type Finding, failure, ok, warning } from './examination.ts';

/** The instructions, a file of a few hundred lines and its rewriting. */
const USEFUL_CONTEXT = 16_384;

const needsTools = (roles: ModelRole[]) => roles.includes('dev') || roles.includes('qa');

function describe(model: Model, roles: ModelRole[], examined: Examined): Finding[] {
  const { context, tools, cpuShare, outdated, stumbled } = examined;
  const { name } = model;
  const inForce = Math.min(model.context, context ?? model.context);
  return [
    ok(`${model.label} answers, for ${roles.join(', ')}`),
    tools === false &&
      needsTools(roles) &&
      failure(`${name} lacks tool support, which Dev and QA need`, 'Give them a model that supports tools.'),
    !!stumbled &&
      tools !== false &&
      failure(`a short tool loop was not finished: ${stumbled}`, 'Give Dev and QA a stronger model.'),
    inForce < model.context &&
      warning(
        `${name} holds ${plural(inForce, 'token')} of context, not the ${model.context.toLocaleString('en')} that Sluice counts on`,
        `Set \`context: ${inForce}\` for it in ${CONFIG_FILE}.`,
      ),
    inForce < USEFUL_CONTEXT &&
      warning(
        `a context of ${plural(inForce, 'token')} is too small for all but short files`,
        `Give ${name} at least ${USEFUL_CONTEXT}, or use a model that holds as many.`,
      ),
    !!cpuShare &&
      warning(
        `${name} runs ${cpuShare < 1 ? `${Math.ceil(cpuShare * 100)}% ` : ''}on the CPU, so a turn may take minutes`,
        'Use a model and a context that fit the GPU, or raise LLM_TURN_TIMEOUT_MS.',
      ),
    !!outdated && failure(`Ollama ${outdated} cuts a long prompt in silence`, 'Upgrade Ollama.'),
  ].filter((finding) => finding !== false);
}

export async function examineModels(
  { record, diagnoses }: Examination,
  config: RepoConfig,
  settings: Settings,
  progress: Progress,
): Promise<void> {
  const rolesByEntry = new Map<string, [ModelRole, ...ModelRole[]]>();
  for (const role of MODEL_ROLES.filter((each) => modelEntry(config.models, each))) {
    const key = JSON.stringify(modelEntry(config.models, role));
    if (!rolesByEntry.get(key)?.push(role)) rolesByEntry.set(key, [role]);
  }
  if (rolesByEntry.size === 0)
    diagnoses.push({ name: 'models', ...ok('none is set; only tasks and house agents need one') });

  for (const roles of rolesByEntry.values()) {
    await record('models', async () => {
      const model = modelFor(roles[0], config, settings, process.env);
      progress({ type: 'step', text: `Trying ${model.label}` });
      return describe(model, roles, await examineModel(model, { withTools: needsTools(roles) }));
    });
  }
}
