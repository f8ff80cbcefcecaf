// The peer of the status route: one route, and nothing before it.
import { serve } from '@hono/node-server';
import { Hono } from 'hono';

const { fetch } = new Hono().get('/status/:id', (c) => c.json({ id: c.req.param('id'), status: 'validated' }));
serve({ fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) =>
  console.log(JSON.stringify({ url: `http://127.0.0.1:${port}` })),
);
