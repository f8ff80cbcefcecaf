/** Top to bottom. A layer imports only from the rows below its own; folders in one row stay apart. */
const LAYERS = [
  ['cli'],
  ['house'],
  ['app'],
  ['server'],
  ['admin'],
  ['open-lane', 'task-lane'],
  ['release', 'models'],
  ['store', 'engine'],
  ['sandbox'],
  ['repo'],
  ['config'],
  ['support'],
];

const layerRules = LAYERS.flatMap((row, index) =>
  row.flatMap((layer) => {
    const barred = [...LAYERS.slice(0, index).flat(), ...row.filter((other) => other !== layer)];
    const rule = { from: { path: `^src/${layer}/` }, to: { path: `^src/(${barred.join('|')})/` } };
    return barred.length > 0 ? [{ name: `${layer}-imports-only-downward`, severity: 'error', ...rule }] : [];
  }),
);

/** Code that runs in the sandbox. */
const PROBE = '(^|/)probes/|\\.probe\\.ts$';

export default {
  forbidden: [
    ...layerRules,
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    {
      name: 'submitted-code-is-parsed-only-in-the-sandbox',
      severity: 'error',
      from: { path: '^src/', pathNot: PROBE },
      to: { path: `${PROBE}|node_modules/(oxc-parser|@secretlint)/` },
    },
    {
      name: 'probes-take-only-types-from-the-host',
      severity: 'error',
      from: { path: PROBE },
      to: { path: '^src/', pathNot: PROBE, dependencyTypesNot: ['type-only'] },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
