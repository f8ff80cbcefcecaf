import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conform } from '../../src/repo/replacement.ts';

const conformed = (content, incumbent) => conform(Buffer.from(content), Buffer.from(incumbent)).toString();

test.each([
  ['a\nb', '\uFEFFx\r\ny\r\n', '\uFEFFa\r\nb\r\n'],
  ['\uFEFFa\r\nb\r\n\r\n', 'x\ny\n', 'a\nb\n'],
  ['a\nb\n', 'x\ny', 'a\nb'],
  ['x\ny\nz\n', 'x\r\ny\nz\n', 'x\r\ny\nz\n'],
])('%j takes on the form of %j', (content, incumbent, expected) => {
  expect(conformed(content, incumbent)).toBe(expected);
});

test('bytes that are not UTF-8 are never re-encoded', () => {
  const latin = Buffer.from('café\n', 'latin1');
  expect(conform(latin, Buffer.from('x\n'))).toEqual(latin);
});

test('however a file is saved, it conforms to the same bytes', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 });
  const form = fc.tuple(fc.constantFrom('', '\uFEFF'), fc.constantFrom('\n', '\r\n'), fc.boolean());
  const save = (text, [mark, ending, final]) => mark + text.join(ending) + (final ? ending : '');
  const property = fc.property(lines, form, form, lines, form, (text, one, other, oldText, oldForm) => {
    const incumbent = save(oldText, oldForm);
    expect(conformed(save(text, one), incumbent)).toBe(conformed(save(text, other), incumbent));
    expect(conformed(save(oldText, one), incumbent)).toBe(incumbent);
  });
  fc.assert(property, { seed: 1 });
});
