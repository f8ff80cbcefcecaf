import { z } from 'zod';
import type { Api } from './api.ts';

/** What protects a branch on GitHub, as far as the token may read it. */
export interface Rules {
  isProtected: boolean;
  /** A rule that binds this token refuses a pull request which is behind the base. */
  refusesBehind: boolean;
  /** True also where the rules cannot be read. */
  mayNeedReview: boolean;
  /** A rule that binds this token asks for signatures, which Sluice's commits lack. */
  needsSignature: boolean;
}

const enabled = z.object({ enabled: z.boolean() }).nullish();

const branchSchema = z.object({ protected: z.boolean() });
const repositorySchema = z.object({ permissions: z.object({ admin: z.boolean().optional() }).optional() });

const protectionSchema = z.object({
  enforce_admins: enabled,
  required_signatures: enabled,
  required_status_checks: z.object({ strict: z.boolean().optional(), contexts: z.array(z.string()) }).nullish(),
  required_pull_request_reviews: z.object({}).nullish(),
});

const ruleSchema = z.object({
  type: z.string(),
  ruleset_id: z.int(),
  parameters: z
    .object({
      strict_required_status_checks_policy: z.boolean().optional(),
      required_status_checks: z.array(z.unknown()).optional(),
    })
    .optional(),
});

const rulesetSchema = z.object({ current_user_can_bypass: z.string().optional() });

export const branchPath = (name: string): string => name.split('/').map(encodeURIComponent).join('/');

/** A branch protection rule. Only a token that may read the repository's administration is shown it. */
async function classicRules(api: Api, base: string): Promise<Omit<Rules, 'isProtected'>> {
  const reply = await api.call('GET', `/branches/${branchPath(base)}/protection`);
  if (reply.status === 403 || reply.status === 404) {
    return { refusesBehind: false, needsSignature: false, mayNeedReview: !/not protected/i.test(reply.message) };
  }
  const { enforce_admins, required_signatures, required_status_checks, required_pull_request_reviews } =
    reply.as(protectionSchema);
  const binds =
    enforce_admins?.enabled || (await api.call('GET', '')).as(repositorySchema).permissions?.admin === false;
  // GitHub ignores "up to date" unless at least one check is required.
  const isStrict = Boolean(required_status_checks?.strict && required_status_checks.contexts.length);
  return {
    refusesBehind: binds && isStrict,
    needsSignature: binds && required_signatures?.enabled === true,
    mayNeedReview: Boolean(required_pull_request_reviews),
  };
}

export async function readRules(api: Api, base: string): Promise<Rules> {
  const isProtected = (await api.call('GET', `/branches/${branchPath(base)}`)).as(branchSchema).protected;
  if (!isProtected) return { isProtected, refusesBehind: false, mayNeedReview: false, needsSignature: false };

  const path = `/rules/branches/${branchPath(base)}?per_page=100`;
  // Older servers and some plans have no rulesets.
  const hasRulesets = ![403, 404].includes((await api.call('GET', path)).status);
  const rules = hasRulesets ? await api.list(path, z.array(ruleSchema)) : [];
  const binds = async (matches: (rule: (typeof rules)[number]) => unknown) => {
    for (const { ruleset_id } of rules.filter(matches)) {
      const ruleset = (await api.call('GET', `/rulesets/${ruleset_id}`)).as(rulesetSchema);
      if (ruleset.current_user_can_bypass === 'never') return true;
    }
    return false;
  };
  const classic = await classicRules(api, base);
  return {
    isProtected,
    refusesBehind:
      classic.refusesBehind ||
      (await binds(
        ({ parameters }) =>
          parameters?.strict_required_status_checks_policy && parameters.required_status_checks?.length,
      )),
    needsSignature: classic.needsSignature || (await binds(({ type }) => type === 'required_signatures')),
    mayNeedReview: classic.mayNeedReview || rules.some(({ type }) => type === 'pull_request'),
  };
}
