import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readContracts } from '../../src/engine/formats/protocol.ts';
import { contract } from '../../src/engine/gates/contract.ts';
import { rulesIn, savedOnWindows, table } from '../support/content.js';
import { testSandbox } from '../support/sandbox.js';
import { findingsOf } from '../support/static-gates.js';

const [GONE, INVALID, ALTERED] = ['gone:fault', 'invalid:fault', 'altered:doubt'];
const pet = () => ({
  type: 'object',
  required: ['id'],
  properties: { id: { type: 'integer' }, kind: { type: 'string', enum: ['cat', 'dog'] } },
});
const api = (openapi) => ({
  openapi,
  info: { title: 'Pets', version: '1' },
  paths: {
    '/pets/{id}': {
      parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
      get: {
        parameters: [
          { name: 'full', in: 'query', schema: { type: 'boolean' } },
          { name: 'limit', in: 'query', schema: { type: 'integer', maximum: 100, default: 20 } },
        ],
        responses: {
          200: { description: 'A pet', content: { 'application/json': { schema: pet() } } },
          404: { description: 'None' },
        },
      },
    },
  },
});
const get = (document) => document.paths['/pets/{id}'].get;
const limit = (document) => get(document).parameters[1].schema;
const body = (document) => get(document).responses[200].content['application/json'];
const moved = (document, schema) => {
  body(document).schema = { $ref: '#/components/schemas/Pet' };
  document.components = { schemas: { Pet: schema } };
};
const tree = () => ({
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  $ref: '#/$defs/Node',
  $defs: {
    Node: { properties: { name: { type: 'string' }, children: { items: { $ref: '#/$defs/Node' } } } },
    Spare: {},
  },
});

function edited(path, original, [name, edit, gives, says]) {
  const document = original();
  edit(document);
  const write = path.endsWith('json') ? JSON.stringify : stringify;
  return { name: `${path}: ${name}`, gives, says, path, text: write(document), earlier: write(original()) };
}

const apiEdits = [
  ['a description', (document) => (get(document).summary = 'Finds a pet')],
  ['a schema moves into components', (document) => moved(document, { allOf: [pet()] })],
  [
    'it loses a field on the way',
    (document) => moved(document, { type: 'object', properties: { kind: pet().properties.kind } }),
    GONE,
    /field "id" of the 200 response/,
  ],
  ['an enum value', (document) => body(document).schema.properties.kind.enum.pop(), GONE, /"dog"/],
  ['an operation', (document) => delete document.paths['/pets/{id}'].get, GONE, /GET \/pets/],
  ['a parameter', (document) => get(document).parameters.shift(), GONE, /query parameter "full"/],
  ['a parameter moves up', (document) => document.paths['/pets/{id}'].parameters.push(get(document).parameters.pop())],
  ['a response', (document) => delete get(document).responses[404], GONE],
  ['a new demand', (document) => (get(document).parameters[0].required = true), ALTERED],
  ['a lower maximum', (document) => (limit(document).maximum = 50), ALTERED, /maximum .* was 100 and is now 50/],
  ['another default', (document) => (limit(document).default = 5), ALTERED, /default/],
  ['a new bound on an input', (document) => (limit(document).minimum = 1), ALTERED, /minimum/],
  ['a list of values for an input', (document) => (limit(document).enum = [10, 20]), ALTERED, /limited to 10, 20/],
  ['a format is described', (document) => (limit(document).format = 'int32')],
  ['a new bound on an answer', (document) => (body(document).schema.properties.id.minimum = 1)],
  ['an answer may lack a field', (document) => delete body(document).schema.required, ALTERED, /no longer always/],
  ['no version', (document) => delete document.info.version, INVALID, /version/],
  ['a wrong type', (document) => (body(document).schema.properties.age = { type: 'int' }), INVALID, /age\.type/],
  [
    'a reference to nothing',
    (document) => (body(document).schema.properties.owner = { $ref: '#/components/schemas/Owner' }),
    INVALID,
  ],
];
const schemaEdits = [
  [
    'a recursive schema is renamed',
    (document) => Object.assign(document, JSON.parse(JSON.stringify(document).replaceAll('Node', 'Item'))),
  ],
  ['a field', (document) => delete document.$defs.Node.properties.name, [GONE], /"name"/],
  ['a schema for others', (document) => delete document.$defs.Spare, GONE],
  ['a wrong keyword', (document) => (document.required = 'name'), INVALID],
];
const llms = '# Pets\n\n> A shop.\n\n## Docs\n\n- [API](https://pets.example/api.md)\n- [Help](/help.md): how to\n';
const llmsEdits = [
  ['notes', llms.replace('api.md)', 'api.md): every call')],
  ['a link', llms.replace(/- \[Help.*\n/, ''), GONE],
  ['no title', llms.replace('# Pets\n', ''), INVALID],
  ['an item that is no link', `${llms}- Ask us\n`, INVALID],
];

describe('contract', () => {
  const rows = [
    ...apiEdits.map((row) => edited('v30.yaml', () => api('3.0.3'), row)),
    ...apiEdits.map((row) => edited('v31.json', () => api('3.1.0'), row)),
    ...schemaEdits.map((row) => edited('tree.json', tree, row)),
    ...llmsEdits.map(([name, text, gives]) => ({
      name: `llms.txt: ${name}`,
      path: 'llms.txt',
      text,
      earlier: llms,
      gives,
    })),
  ];
  table(rows, async () => {
    const questions = rows.map(({ path, text, earlier }) => ({
      path,
      text,
      files: {},
      earlier: { path, text: earlier, files: {} },
    }));
    const answers = await readContracts(questions, await testSandbox());
    return answers.map(({ problems, changes }) => [...changes, ...problems].filter(({ weight }) => weight !== 'note'));
  });

  test('follows a reference into another file, and flags a new server', async () => {
    const split = { ...api('3.1.0'), servers: [{ url: 'https://new.example' }] };
    body(split).schema = { $ref: '../shared/pet.json' };
    const base = { 'api/openapi.yaml': stringify(api('3.1.0')), 'shared/pet.json': JSON.stringify(pet()) };
    const findings = await findingsOf(contract, base, {
      'api/openapi.yaml': savedOnWindows(stringify(split, { indent: 4 })),
    });
    expect(rulesIn(findings)).toEqual(['new_host:doubt']);
  });
});
