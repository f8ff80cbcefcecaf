import { type DecisionSummary, wordsOf } from '../../release/decisions/record.ts';
import type { promotionFields } from '../../release/view.ts';
import type { Alert } from '../../store/tables/releases.ts';
import { oneLine } from '../../support/text.ts';
import { paragraph } from '../layout.ts';
import type { Look } from '../output.ts';
import { partsIn } from './parts.ts';

type Stages = ReturnType<typeof promotionFields> & { status: string };

/** For the statuses that only beta and deploying have. */
export function stageStanding({ status, health }: Stages, look: Look): string | undefined {
  if (status === 'deploy_failed') return look.red('on the base, but its deploy failed');
  if (status !== 'beta' && status !== 'stable') return undefined;
  if (health?.status === 'undecided') return look.yellow('in beta, and not known to be healthy');
  return status === 'beta' ? 'in beta' : look.green('stable in beta');
}

export function stageLines({ status, in_beta, window, health, pull_request }: Stages, look: Look): string[] {
  const watch = `Its window ends at ${window?.end}. Only a running \`sluice serve\` watches it.`;
  const facts = [
    status === 'beta' && health?.status !== 'undecided' && watch,
    in_beta && health && health.status !== 'undecided' && `At the last look: ${health.summary}`,
    pull_request && `Pull request: ${pull_request}`,
  ];
  return facts.flatMap((fact) => (fact ? paragraph(oneLine(fact), look) : []));
}

/** Undefined where beta and deploying change nothing about what comes next. */
export function stageCommands({ status, in_beta }: Stages, id: string, sluice: string): string[] | undefined {
  if (!in_beta && status !== 'deploy_failed') return undefined;
  return [`${sluice} approve ${id} --production`, `${sluice} rollback ${id}`];
}

export function decisionLines(decisions: DecisionSummary[], look: Look): string[] {
  const lines = decisions.flatMap((decision) => {
    const { decision_id, subject, actor, reason } = decision;
    const { action, standing } = wordsOf(decision);
    return [
      ...paragraph(oneLine(`${decision_id}. ${action} ${subject}, by ${actor}: ${standing}`), look, 2),
      ...(reason ? paragraph(oneLine(reason, 400), look, 4).map(look.dim) : []),
    ];
  });
  return partsIn(look)('Decisions', lines);
}

export function alertLines({ id, at, promotion_id, message }: Alert, look: Look): string[] {
  return [
    `  ${look.bold(look.yellow(`alert ${id}`))}  ${look.dim(`${promotion_id} · ${at}`)}`,
    ...paragraph(oneLine(message), look, 4),
  ];
}
