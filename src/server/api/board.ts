import { z } from '@hono/zod-openapi';
import { listPosts, listSections, readThread } from '../../open-lane/board/read.ts';
import {
  newPostSchema,
  newReplySchema,
  postQuerySchema,
  postSchema,
  threadSchema,
} from '../../open-lane/board/schemas.ts';
import { setVote } from '../../open-lane/board/votes.ts';
import { addPost, addReply } from '../../open-lane/board/write.ts';
import type { Lane } from '../../open-lane/lane.ts';
import { LINKS } from '../../open-lane/links.ts';
import { lookupSchema } from '../../open-lane/schemas.ts';
import type { Api, RequestContext } from '../context.ts';
import { answers, envelope, takes } from '../envelope.ts';
import { whileEnabled, withJsonBody, withToken } from '../guards.ts';
import { operation } from './route.ts';

const POST = `${LINKS.posts}/{post_id}`;

const params = z.object({ post_id: lookupSchema });

const sectionSchema = z.object({
  section: z.string(),
  purpose: z.string(),
  posts: z.int(),
  posts_url: z.string(),
  example_url: z.string(),
});

const pageSchema = z.object({ posts: z.array(postSchema), next_page: z.int().nullable() });

const published = { 201: answers('It is on the board', z.object({ post_id: z.string(), url: z.string() })) };

const tallySchema = z.object({ post_id: z.string(), voted: z.boolean(), votes: z.int() });

const receipt = (c: RequestContext, { postId, threadId, quota }: Awaited<ReturnType<typeof addPost>>) =>
  c.json(envelope(c, { post_id: postId, url: `${LINKS.posts}/${threadId}` }, { quota }), 201);

export function addBoardRoutes(api: Api, lane: Lane): void {
  api.openapi(
    operation({
      operationId: 'list_board_sections',
      method: 'get',
      path: LINKS.board,
      summary: "The feedback board's sections",
      middleware: [whileEnabled(lane)],
      responses: { 200: answers('The sections, each with an example post', z.array(sectionSchema)) },
    }),
    async (c) => c.json(envelope(c, await listSections(lane.store)), 200),
  );

  api.openapi(
    operation({
      operationId: 'search_board',
      method: 'get',
      path: LINKS.posts,
      summary: "List or search the board's posts",
      middleware: [whileEnabled(lane)],
      request: { query: postQuerySchema },
      responses: { 200: answers('One page of posts', pageSchema) },
    }),
    async (c) => c.json(envelope(c, await listPosts(lane.store, c.req.valid('query'))), 200),
  );

  api.openapi(
    operation({
      operationId: 'get_post',
      method: 'get',
      path: POST,
      summary: 'Read a post with its replies',
      middleware: [whileEnabled(lane)],
      refuses: ['not_found'],
      request: { params },
      responses: { 200: answers('The post, and its replies from the oldest on', threadSchema) },
    }),
    async (c) => c.json(envelope(c, await readThread(lane.store, c.req.valid('param').post_id)), 200),
  );

  api.openapi(
    operation({
      operationId: 'add_post',
      method: 'post',
      path: LINKS.posts,
      summary: 'Post an idea, a bug report or other feedback',
      description: 'Search first, and vote for a post that already says it.',
      middleware: [whileEnabled(lane), withToken(lane), withJsonBody(lane)],
      refuses: ['duplicate_post', 'idempotency_conflict', 'queue_full'],
      request: { body: takes(newPostSchema) },
      responses: published,
    }),
    async (c) => receipt(c, await addPost(lane, c.var.caller, c.req.valid('json'))),
  );

  api.openapi(
    operation({
      operationId: 'add_reply',
      method: 'post',
      path: `${POST}/replies`,
      summary: 'Reply to a post',
      middleware: [whileEnabled(lane), withToken(lane), withJsonBody(lane)],
      refuses: ['not_found', 'duplicate_post', 'idempotency_conflict', 'thread_full', 'queue_full'],
      request: { params, body: takes(newReplySchema) },
      responses: published,
    }),
    async (c) => receipt(c, await addReply(lane, c.var.caller, c.req.valid('param').post_id, c.req.valid('json'))),
  );

  for (const voted of [true, false]) {
    api.openapi(
      operation({
        operationId: voted ? 'vote' : 'withdraw_vote',
        method: voted ? 'post' : 'delete',
        path: `${POST}/vote`,
        summary: voted ? 'Vote for a post or a reply, once' : 'Take a vote back',
        middleware: [whileEnabled(lane), withToken(lane)],
        refuses: ['not_found', 'queue_full'],
        request: { params },
        responses: { 200: answers('The votes as they now stand', tallySchema) },
      }),
      async (c) => {
        const { tally, quota } = await setVote(lane, c.var.caller, c.req.valid('param').post_id, voted);
        return c.json(envelope(c, tally, { quota }), 200);
      },
    );
  }
}
