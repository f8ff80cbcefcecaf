import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { type OpenApiDocument, type Operation, operationsOf, type Schema, withoutNull } from '../discovery/openapi.ts';

/** A tool, and the route that does its work. */
export interface Action extends Operation {
  tool: Tool;
}

const TOKEN: Schema = {
  type: 'string',
  description: 'The token from register. Leave it out if this client sends one in its Authorization header.',
};

export const argumentFor = (parameter: string): string => parameter.replaceAll('-', '_');

/** Model providers refuse a tool whose arguments are a choice of objects or of types. The route still checks each of them. */
function flattened(body: Schema): Schema {
  const { oneOf = [body] } = body;
  const properties: Record<string, Schema> = {};
  for (const [name, schema] of oneOf.flatMap((each) => Object.entries(each.properties ?? {}))) {
    const earlier = properties[name]?.enum ?? [];
    properties[name] = withoutNull({ ...schema, ...(schema.enum && { enum: [...earlier, ...schema.enum] }) });
  }
  const required = Object.keys(properties).filter((name) => oneOf.every((each) => each.required?.includes(name)));
  return { properties, required };
}

function bodyOf({ requestBody }: Operation): Schema {
  if (requestBody?.content['text/csv']) return { properties: { csv: { type: 'string' } }, required: ['csv'] };
  return flattened(requestBody?.content['application/json']?.schema ?? {});
}

function toolFor(operation: Operation): Tool {
  const { method, operationId, summary, description, security, parameters = [] } = operation;
  const body = bodyOf(operation);
  return {
    name: operationId,
    title: summary,
    description: `${summary}. ${description ?? ''}`.trim(),
    annotations: { readOnlyHint: method === 'GET' },
    inputSchema: {
      type: 'object',
      properties: {
        ...Object.fromEntries(parameters.map(({ name, schema }) => [argumentFor(name), schema])),
        ...body.properties,
        ...(security.length > 0 && { token: TOKEN }),
      },
      required: [
        ...parameters.flatMap((each) => (each.required ? argumentFor(each.name) : [])),
        ...(body.required ?? []),
      ],
    },
  };
}

/** One tool for each route. Of the two methods that hand out the same work, POST says truly that it changes something. */
export function actionsOf(document: OpenApiDocument): Action[] {
  return operationsOf(document)
    .filter(({ operationId }) => !operationId.endsWith('_by_get'))
    .map((operation) => ({ ...operation, tool: toolFor(operation) }));
}
