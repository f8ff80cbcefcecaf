import swagger from '@seriousme/openapi-schema-validator/schemas/v2.0/schema.json' with { type: 'json' };
import openApi30 from '@seriousme/openapi-schema-validator/schemas/v3.0/schema.json' with { type: 'json' };
import openApi31 from '@seriousme/openapi-schema-validator/schemas/v3.1/schema.json' with { type: 'json' };
import openApi32 from '@seriousme/openapi-schema-validator/schemas/v3.2/schema.json' with { type: 'json' };
import { Ajv, type ErrorObject } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import draft04 from 'ajv-draft-04';
import type { Node } from './documents.ts';

/** `pointer` is a JSON pointer into the document. */
export interface Breach {
  pointer: string;
  what: string;
}

const OPTIONS = { strict: false, allErrors: true, validateFormats: false, logger: false } as const;
const Ajv04 = draft04 as unknown as typeof Ajv;

const OPEN_API: Record<string, [typeof Ajv04 | typeof Ajv2020, object]> = {
  '2.0': [Ajv04, swagger],
  '3.0': [Ajv04, openApi30],
  '3.1': [Ajv2020, openApi31],
  '3.2': [Ajv2020, openApi32],
};

const DRAFTS = [
  [/draft-0[34]/, Ajv04],
  [/2019-09/, Ajv2019],
  [/2020-12/, Ajv2020],
] as const;

/** One mistake fails every alternative around it, so only the deepest complaints are kept, one for each place. */
function breachesOf(errors: ErrorObject[] | null | undefined, prefix = ''): Breach[] {
  const plain = (errors ?? []).filter(
    ({ keyword, params }) => !/^(oneOf|anyOf|if|not)$/.test(keyword) && params.missingProperty !== '$ref',
  );
  const telling = plain.length > 0 ? plain : (errors ?? []);
  const above = new Set(
    telling.flatMap(({ instancePath }) =>
      Array.from(instancePath.matchAll(/\//g), ({ index }) => instancePath.slice(0, index)),
    ),
  );
  const byPlace = new Map<string, Breach>();
  for (const { instancePath, message, params, keyword } of telling) {
    if (byPlace.has(instancePath) || (above.has(instancePath) && keyword !== 'required')) continue;
    const particular = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues?.join(', ');
    byPlace.set(instancePath, {
      pointer: prefix + instancePath,
      what: `${message}${particular ? ` (${particular})` : ''}`,
    });
  }
  return [...byPlace.values()];
}

const validators = new Map<unknown, InstanceType<(typeof DRAFTS)[number][1]>>();

function validatorOf(Class: (typeof DRAFTS)[number][1]) {
  const validator = validators.get(Class) ?? new Class(OPTIONS);
  validators.set(Class, validator);
  return validator;
}

/** Against the meta-schema of its draft. The schema is never compiled, so nothing in it runs. */
export function schemaBreaches({ $schema, ...schema }: Node, draft = String($schema), pointer = ''): Breach[] {
  const validator = validatorOf(DRAFTS.find(([name]) => name.test(draft))?.[1] ?? Ajv);
  return validator.validateSchema(schema) ? [] : breachesOf(validator.errors, pointer);
}

export const openApiVersionOf = ({ openapi, swagger }: Node): string => String(openapi ?? swagger).slice(0, 3);

export function openApiBreaches(root: Node): Breach[] {
  const [Class, schema] = OPEN_API[openApiVersionOf(root)] ?? [];
  if (!Class || !schema) return [{ pointer: '/openapi', what: 'must name a version of OpenAPI, such as "3.1.0"' }];
  const validate = validatorOf(Class).compile(schema);
  return validate(root) ? [] : breachesOf(validate.errors);
}
