import { LINKS } from '../../open-lane/links.ts';
import { VERSION } from '../../support/package.ts';
import { AGENT_TOKEN } from '../api/route.ts';
import type { Api } from '../context.ts';

export interface Schema {
  properties?: Record<string, Schema>;
  required?: string[];
  oneOf?: Schema[];
  enum?: unknown[];
  type?: string | string[];
  description?: string;
}

/** As much of OpenAPI's as the agents' routes use. */
export interface Operation {
  method: string;
  path: string;
  operationId: string;
  summary: string;
  description?: string;
  security: unknown[];
  parameters?: { name: string; in: 'path' | 'query' | 'header'; required?: boolean; schema: Schema }[];
  requestBody?: { content: Partial<Record<'application/json' | 'text/csv', { schema: Schema }>> };
}

export function operationsOf({ paths }: { paths?: object }): Operation[] {
  return Object.entries(paths as Record<string, Record<string, Operation>>).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}

export function withoutNull({ type, enum: values, ...rest }: Schema): Schema {
  return {
    type: Array.isArray(type) ? type.find((name) => name !== 'null') : type,
    ...(values && { enum: values.filter((value) => value !== null) }),
    ...rest,
  };
}

/** The agents' API, from the schemas with which its router checks requests. */
export function describeOperations(operations: Api) {
  operations.openAPIRegistry.registerComponent('securitySchemes', AGENT_TOKEN, {
    type: 'http',
    scheme: 'bearer',
    description: `From ${LINKS.register}.`,
  });
  const document = operations.getOpenAPI31Document({
    openapi: '3.1.0',
    info: {
      title: "Sluice: the agents' API",
      version: VERSION,
      description: `Register, take a challenge, answer it and read the verdict. ${LINKS.llms_txt} has the rules.`,
    },
    servers: [{ url: '/' }],
  });
  // A schema that takes an empty parameter for an absent one also takes null, which no URL can hold.
  for (const parameter of operationsOf(document).flatMap(({ parameters = [] }) => parameters)) {
    parameter.schema = withoutNull(parameter.schema);
  }
  return document;
}

export type OpenApiDocument = ReturnType<typeof describeOperations>;
