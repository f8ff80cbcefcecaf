import { METRICS, type Metric } from '../../../config/release-config.ts';
import type { Sample } from '../../../release/metrics/figures.ts';

const [WIDTH, HEIGHT] = [360, 150];
const AREA = { start: 48, end: WIDTH - 8, top: 8, bottom: HEIGHT - 22 };
const MAX_POINTS = 240;
const CHANNELS = ['production', 'beta'] as const;

const TITLES: Record<Metric, string> = {
  error_rate: 'Error rate',
  p95_ms: '95th percentile',
  js_error_rate: 'JavaScript errors',
  security_alert_rate: 'Security alerts',
  conversion: 'Conversion',
};

const written = (metric: Metric, value: number) =>
  metric === 'p95_ms' ? `${+value.toPrecision(3)} ms` : `${+(value * 100).toPrecision(3)}%`;

/** The least of 1, 2, 4, 6, 8 and 10, times a power of ten, that holds the value. */
function ceilingOf(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value || 0.01));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

function Plot({ metric, samples }: { metric: Metric; samples: Sample[] }) {
  const figure = (sample: Sample, channel: (typeof CHANNELS)[number]) => sample[channel]?.[metric] ?? undefined;
  const values = samples.flatMap((sample) => CHANNELS.flatMap((channel) => figure(sample, channel) ?? []));
  const [first, last] = [samples[0]?.at, samples.at(-1)?.at];
  if (values.length === 0 || !first || !last) return null;

  const ceiling = ceilingOf(Math.max(...values));
  const span = Date.parse(last) - Date.parse(first) || 1;
  const x = (at: string) => AREA.start + ((Date.parse(at) - Date.parse(first)) / span) * (AREA.end - AREA.start);
  const y = (value: number) => AREA.bottom - (value / ceiling) * (AREA.bottom - AREA.top);
  const lines = CHANNELS.map((channel) => {
    const figures = samples.map((sample) => figure(sample, channel));
    // The line breaks where a source gave no number. A step of no length draws a lone sample as a dot.
    const steps = samples.map(({ at }, index) => {
      const value = figures[index];
      if (value === undefined) return '';
      const point = `${x(at).toFixed(1)} ${y(value).toFixed(1)}`;
      return figures[index - 1] === undefined ? `M${point}h0` : `L${point}`;
    });
    const latest = figures.findLast((value) => value !== undefined);
    return { channel, path: steps.join(''), latest: latest === undefined ? 'no figure' : written(metric, latest) };
  });
  const clock = (at: string) => (span > 43_200_000 ? at.slice(5, 16).replace('T', ' ') : at.slice(11, 19));

  return (
    <figure class="plot">
      <figcaption class="row small">
        <strong>{TITLES[metric]}</strong>
        {lines.toReversed().map(({ channel, latest }) => (
          <span class={`key ${channel}`}>
            {channel} {latest}
          </span>
        ))}
      </figcaption>
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={`${TITLES[metric]} of beta and production over time`}
      >
        {[0, ceiling / 2, ceiling].map((value) => (
          <g>
            <line x1={AREA.start} x2={AREA.end} y1={y(value)} y2={y(value)} />
            <text x={AREA.start - 6} y={y(value) + 3} text-anchor="end">
              {written(metric, value)}
            </text>
          </g>
        ))}
        <text x={AREA.start} y={HEIGHT - 4}>
          {clock(first)}
        </text>
        <text x={AREA.end} y={HEIGHT - 4} text-anchor="end">
          {clock(last)} UTC
        </text>
        {lines.map(({ channel, path }) => (
          <path class={channel} d={path} />
        ))}
      </svg>
    </figure>
  );
}

export function Plots({ samples }: { samples: Sample[] }) {
  const step = Math.ceil(samples.length / MAX_POINTS);
  const thinned = samples.filter((_, index) => (samples.length - 1 - index) % step === 0);
  return (
    <div class="plots">
      {METRICS.map((metric) => (
        <Plot metric={metric} samples={thinned} />
      ))}
    </div>
  );
}
