import type { HttpBindings } from '@hono/node-server';
import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { Caller, Visitor } from '../open-lane/lane.ts';
import type { Access } from './console/access.ts';

export interface Env {
  /** `isCounted`: the limit on requests has counted this one already, as the MCP request that it came in. */
  Bindings: HttpBindings & { isCounted?: boolean };
  Variables: {
    requestId: string;
    visitor: Visitor;
    /** Undefined if the request came straight from one of the owner's programs on this machine. */
    whyNotLocal(): Promise<string | undefined>;
    /** These two are set only on routes that ask for a token. */
    caller: Caller;
    token: string;
    /** Set only below the console and its API. */
    access: Access;
  };
}

export type Api = OpenAPIHono<Env>;
export type RequestContext = Context<Env>;
