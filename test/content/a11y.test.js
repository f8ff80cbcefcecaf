import { describe, expect, test } from 'vitest';
import { auditSamples } from '../../src/engine/gates/a11y/index.ts';
import { markupIn } from '../../src/engine/gates/a11y/markup-in.ts';
import { table } from '../support/content.js';
import { testSandbox } from '../support/sandbox.js';

const [AXE, INVALID, REMOVED] = ['accessibility:fault', 'invalid_html:fault', 'content_removed:fault'];
const page = (body, lang = ' lang="en"') =>
  `<!DOCTYPE html>\n<html${lang}><head><title>Shop</title></head>\n<body>${body}</body></html>`;
const text = '<p>We send every order within two days of payment.</p>';
const image = '<img src="cat.png">';
const FORM = 'form_changed:doubt';
const form =
  '<form action="/join" method="post"><input type="hidden" name="list" value="weekly"><input type="text" name="mail" aria-label="Mail"></form>';

const rows = [
  [
    'a label outside any landmark',
    page('<input name="q" type="text">'),
    page('<label for="q">Find</label><input id="q" name="q" type="text">'),
  ],
  ['a page loses its language', page(text), page(text, ''), [AXE, INVALID], /html-has-lang/],
  ['an old fault moves', `${image}${text}`, `${text}\r\n<div>${image}</div>`],
  ['one image is mended and another is not', image, '<img src="cat.png" alt="A cat"><img src="dog.png">', AXE],
  ['invalid nesting', text, `<span>${text}</span>`, INVALID],
  [
    'a comment that turns a rule off',
    text,
    `<!-- [html-validate-disable element-permitted-content] --><span>${text}</span>`,
    INVALID,
  ],
  ['a picture from a new host', text, `${text}<img alt="" src="//new.example/a.gif">`, 'new_host:doubt'],
  ['a fragment of a list', '<li>One</li>', '<li><a href="/one">One</a></li>'],
  ['a template', '<p>{{ a }}</p>', '{% if b %}<p lang="{{ c }}" dir="{{ d }}">{{ a }}</p>{% endif %}'],
  ['the image is deleted', `${image}${text}`, text, REMOVED],
  ['all is hidden', `<div>${text}</div>`, `<div aria-hidden="true">${text}</div>`, REMOVED],
  ['a decoration is marked', image, '<img src="cat.png" alt="" aria-hidden="true">'],
  [
    'a script that would mend the page',
    `<p>Cat</p>`,
    `<p>Cat</p>${image}<script>document.images[0].alt = 'Cat'</script>`,
    [AXE, 'active_html:fault'],
  ],
  ['a form gains a label', form, form.replace('aria-label="Mail"', 'aria-label="Your mail address"')],
  ['a form goes by GET', form, form.replace(' method="post"', ''), FORM, /no longer sends by POST/],
  ['a field is renamed', form, form.replace('name="mail"', 'name="email"'), [FORM, FORM], /field "mail"/],
  ['a hidden value changes', form, form.replace('"weekly"', '"daily"'), [FORM, FORM], /"weekly"/],
  ['a form goes elsewhere', form, form.replace('/join', '/other'), [FORM, FORM], /\/join/],
  [
    'a key handler',
    '<button type="button">Go</button>',
    '<button type="button" onkeydown="go()">Go</button>',
    'active_html:doubt',
  ],
].map(([name, before, after, gives, says], index) => ({
  name,
  gives,
  says,
  function: `f${index}`,
  call: 'f()',
  isRecorded: true,
  before: { html: before },
  after: { html: after },
}));

describe('a11y', () => {
  table(rows, async () => {
    const { findings } = await auditSamples('view.js', rows, await testSandbox());
    return rows.map((row) => findings.filter(({ message }) => message.includes(` ${row.function} `)));
  });

  const record = (fields) => ({ kind: 'record', fields: Object.entries(fields) });
  const element = (type, props) => record({ type, key: null, props: record(props) });

  test('writes React elements as HTML, with a stand-in for a component', () => {
    const items = [
      element('li', { className: 'a', hidden: false, onClick: { kind: 'function' }, children: '1 < 2' }),
      element({ kind: 'function' }, {}),
    ];
    expect(markupIn(element('ul', { 'aria-busy': false, children: { kind: 'list', items } }))).toEqual({
      html: '<ul aria-busy="false"><li class="a">1 &#60; 2</li><li>Text</li></ul>',
      isPartial: true,
    });
  });

  test('tells markup from other text', () => {
    expect(['a < b > c', 'Array<string>', '<b>x</b>'].map((each) => markupIn(record({ body: each }))?.html)).toEqual([
      undefined,
      undefined,
      '<b>x</b>',
    ]);
  });
});
