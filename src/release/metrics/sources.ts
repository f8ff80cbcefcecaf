import { z } from 'zod';
import { METRICS, type MetricsConfig, type PrometheusConfig } from '../../config/release-config.ts';
import type { Channel } from '../../store/tables/promotions.ts';
import { asSluiceError, SluiceError } from '../../support/errors.ts';
import { isRecord, parseJson } from '../../support/json.ts';
import { oneLine } from '../../support/text.ts';
import { type HostCommand, runOnHost } from '../host-command.ts';
import { request } from '../http.ts';
import type { Figures, Sample } from './figures.ts';

interface Span {
  since: string;
  at: string;
}

type Host = Pick<HostCommand, 'cwd' | 'inherits' | 'signal'>;

const secondsIn = ({ since, at }: Span) => Math.max(1, Math.floor((Date.parse(at) - Date.parse(since)) / 1000));

/** Never throws: what cannot be read is a sample with a `problem`. */
export async function takeSample(
  { command, prometheus }: MetricsConfig,
  span: Span,
  host: () => Promise<Host>,
): Promise<Sample> {
  const read = async (channel: Channel) =>
    figuresIn(
      prometheus
        ? await askPrometheus(prometheus, channel, span)
        : await askCommand(command ?? '', channel, span, await host()),
      channel,
    );
  try {
    return { at: span.at, beta: await read('beta'), production: await read('production'), problem: null };
  } catch (error) {
    return { at: span.at, beta: null, production: null, problem: asSluiceError(error).message };
  }
}

/** Null for `NaN`, an infinity, a negative number and anything else that is no measurement. */
function numberIn(value: unknown): number | null {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) && number >= 0 ? number : null;
}

function figuresIn(values: Record<string, unknown>, channel: Channel): Figures {
  const requests = numberIn(values.requests);
  if (requests === null) throw new SluiceError(`There is no number of requests for ${channel}.`);
  const metrics = METRICS.filter((name) => name in values).map((name) => [name, numberIn(values[name])]);
  return { requests, ...Object.fromEntries(metrics) };
}

async function askCommand(command: string, CHANNEL: Channel, span: Span, host: Host): Promise<Record<string, unknown>> {
  const env = { CHANNEL, SINCE: span.since, WINDOW: String(secondsIn(span)) };
  const label = `The metrics command for ${CHANNEL}`;
  const values = printedValues(await runOnHost({ ...host, label, command, env }));
  if (values) return values;
  throw new SluiceError(`${label} printed no JSON object.`);
}

/** The JSON object that is all of the output, or its last line. */
export function printedValues(output: string): Record<string, unknown> | undefined {
  // Python's json and many shell tools print these, which JSON lacks.
  const json = output.replace(/:\s*[-+]?(nan|inf(inity)?)\b/gi, ':null');
  const values = parseJson(json) ?? parseJson(json.trim().split('\n').at(-1) ?? '');
  return isRecord(values) ? values : undefined;
}

const point = z.tuple([z.number(), z.string()]);

const reply = z.union([
  z.object({ status: z.literal('error'), error: z.string() }),
  z.object({
    status: z.literal('success'),
    data: z.union([
      z.object({ resultType: z.literal('scalar'), result: point.transform((value) => [{ value }]) }),
      z.object({ resultType: z.literal('vector'), result: z.array(z.object({ value: point })) }),
    ]),
  }),
]);

async function askPrometheus({ url, token_env, queries }: PrometheusConfig, channel: Channel, span: Span) {
  const token = token_env && process.env[token_env]?.trim();
  if (token_env && !token) throw new SluiceError(`${token_env} is not set.`);
  const ask = async (name: string, template: string) => {
    const address = new URL(url);
    address.pathname = `${address.pathname.replace(/\/+$/, '')}/api/v1/query`;
    address.searchParams.set(
      'query',
      template.replaceAll('$channel', channel).replaceAll('$window', `${secondsIn(span)}s`),
    );
    const { status, json } = await request(address, { headers: token ? { authorization: `Bearer ${token}` } : {} });
    const { data: answer } = reply.safeParse(json);
    if (!answer)
      throw new SluiceError(`Prometheus answered the query for ${name} with status ${status}, and no single number.`);
    if (answer.status === 'error')
      throw new SluiceError(`Prometheus refused the query for ${name}: ${oneLine(answer.error, 300)}.`);
    const { result } = answer.data;
    if (result.length > 1)
      throw new SluiceError(`The query for ${name} gives ${result.length} series. Sum them to one.`);
    return [name, result[0]?.value[1] ?? null] as const;
  };
  const asked = Object.entries(queries).flatMap(([name, template]) => (template ? [ask(name, template)] : []));
  return Object.fromEntries(await Promise.all(asked));
}
