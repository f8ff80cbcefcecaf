export const finding = (fields) => ({
  rule: 'eval',
  message: 'It runs text as code.',
  mend: 'Remove the call.',
  file: 'src/text.js',
  line: 3,
  column: 14,
  effect: 'reject',
  fingerprint: 'dangerous:a1b2c3d4e5f6',
  excerpt: '  const days = eval(text);',
  ...fields,
});

/** A rejected report whose one gate has `findings`. */
export const reportWith = (findings, fields) => ({
  verdict: 'rejected',
  reject_code: 'dangerous',
  origin: 'code',
  task_type: 'refactor',
  base_commit: '0123456789abcdef0123456789abcdef01234567',
  files: ['src/text.js'],
  seed: 1,
  summary: 'It adds a capability.',
  gates: [
    {
      gate: 'dangerous',
      status: 'failed',
      summary: fields?.summary ?? 'It adds a capability.',
      duration_ms: 12,
      runs_code: false,
      findings,
      evidence: {},
    },
  ],
  score: { total: 0, baseline: 54, engine_version: 1, parts: {} },
  notes: [],
  duration_ms: 1340,
  ...fields,
});

/** A report in which every text that a change can influence is `text`. */
export const reportSaying = (text) =>
  reportWith(
    ['reject', 'list'].map((effect) =>
      finding({ effect, message: text, mend: text, file: text, excerpt: text, detail: text }),
    ),
    { summary: text, notes: [text], files: [text] },
  );
