import { Hono } from 'hono';
import { jsx } from 'hono/jsx';
import { expect, test } from 'vitest';
import { ASSETS } from '../../src/server/pages/assets.ts';
import { Written } from '../../src/server/pages/components.tsx';
import { Document, sendPage } from '../../src/server/pages/document.tsx';
import { serve } from '../support/server.js';

test('a page allows nothing inline, and shows markup and control characters as text', async () => {
  const props = { title: '</title><b>', lang: 'ar', dir: 'rtl', skipLabel: 'Skip' };
  const page = jsx(Document, props, jsx(Written, { text: '<script>\u202e\u001b[2J' }));
  const response = await new Hono().get('/', (c) => sendPage(c, page)).request('/');
  const html = await response.text();
  expect(response.headers.get('content-security-policy')).toMatch(/^default-src 'none';(?!.*unsafe)/);
  expect(html).toMatch(/^<!DOCTYPE html><html lang="ar" dir="rtl">/);
  expect(html).toContain('&lt;script&gt;\\u202e\\u001b[2J');
  expect(html).not.toContain('<b>');
});

test('the stylesheet may be kept by a browser, and names no side of the screen', async () => {
  const server = await serve({ worker: false });
  const { headers, text } = await server.call(ASSETS.stylesheet.url);
  expect(headers).toMatchObject({
    'content-type': 'text/css; charset=utf-8',
    'cache-control': expect.stringContaining('immutable'),
  });
  expect(text).toContain('.skip-link');
  expect(text).not.toMatch(/\b(left|right)\b\s*[:;]/);
});
