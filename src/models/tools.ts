import { z } from 'zod';
import type { ToolCall, ToolSpec } from './conversation.ts';

/** `error` goes back to the model as a tool error, and the loop goes on. `closed` ends the loop. */
export type ToolAnswer<Result> = { status: 'ok' | 'error'; output: string } | { status: 'closed'; result: Result };

interface Definition<Schema extends z.ZodObject, Result> {
  name: string;
  description: string;
  parameters: Schema;
  /** Marks a tool that can end the loop. A model that stops is reminded of these. */
  closing?: boolean;
  /** Throw only for what is not the model's fault: that ends the loop, with the error's origin. */
  run(given: z.output<Schema>): ToolAnswer<Result> | Promise<ToolAnswer<Result>>;
}

export interface Tool<Result> {
  spec: ToolSpec;
  closing: boolean;
  run(given: unknown): Promise<ToolAnswer<Result>>;
}

export function defineTool<Schema extends z.ZodObject, Result = never>(
  definition: Definition<Schema, Result>,
): Tool<Result> {
  const { name, description, parameters, closing = false } = definition;
  const { $schema: _, ...schema } = z.toJSONSchema(parameters, { io: 'input' });
  return {
    spec: { name, description, schema: { ...schema, type: 'object' } },
    closing,
    async run(given) {
      const parsed = parameters.safeParse(given);
      if (parsed.success) return definition.run(parsed.data);
      return { status: 'error', output: `The arguments do not fit ${name}:\n${z.prettifyError(parsed.error)}` };
    },
  };
}

export async function runCall<Result>(tools: Tool<Result>[], call: ToolCall): Promise<ToolAnswer<Result>> {
  const tool = tools.find(({ spec }) => spec.name === call.name);
  if (tool) return tool.run(call.arguments);
  const names = tools.map(({ spec }) => spec.name).join(', ');
  return { status: 'error', output: `There is no tool "${call.name}". The only tools are: ${names}.` };
}
