import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { changelogEntry, withEntry, withoutEntry } from '../../src/release/changelog.ts';

describe('the changelog', () => {
  test.each([
    ['## [Unreleased]\n\n* Old\n', '## [Unreleased]\n\n* New\n* Old\n'],
    ['## Unreleased\n\n### Added\n', '## Unreleased\n\n- New\n\n### Added\n'],
    ['\uFEFF## [Unreleased]\r\n\r\n## 1.0\r\n', '\uFEFF## [Unreleased]\r\n\r\n- New\r\n\r\n## 1.0\r\n'],
    ['## [Unreleased]', '## [Unreleased]\n\n- New\n'],
    ['# Log\n\n## 1.0\n', '# Log\n\n## [Unreleased]\n\n- New\n\n## 1.0\n'],
  ])('%j gets its line', (before, after) => expect(withEntry(Buffer.from(before), 'New').toString()).toBe(after));

  test('loses only that line again, in any encoding, and not once it is released', () => {
    const property = fc.property(fc.uint8Array(), fc.string({ unit: 'binary' }), (bytes, title) => {
      const before = Buffer.concat([Buffer.from('## [Unreleased]\n\n- Old\n'), bytes]);
      const entry = changelogEntry({ title, subjectId: 'cand_1' });
      expect(withoutEntry(withEntry(before, entry), entry)).toEqual(before);
    });
    fc.assert(property, { seed: 7 });
    const released = Buffer.from('## [Unreleased]\n\n## [1.1]\n\n- New\n');
    expect(withoutEntry(released, 'New')).toEqual(released);
  });
});
