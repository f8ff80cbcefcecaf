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
    ['# Log\n\n### 1.0.1\n\n## 1.0\n', '# Log\n\n## [Unreleased]\n\n- New\n\n### 1.0.1\n\n## 1.0\n'],
    ['unreleased\n===\n\n* Old\n\n1.0\n===\n', 'unreleased\n===\n\n* New\n* Old\n\n1.0\n===\n'],
    ['Log\n===\n\nVersion 1\n---\n', 'Log\n===\n\nUnreleased\n----------\n\n- New\n\nVersion 1\n---\n'],
  ])('%j gets its line', (before, after) => expect(withEntry(Buffer.from(before), 'New').toString()).toBe(after));

  test('keeps a title as text, and finds its line however a formatter has escaped it', () => {
    const entry = changelogEntry({ title: 'Refactor my_pkg/__init__.py ~&', subjectId: 'cand_1' });
    expect(entry).toBe(String.raw`Refactor my_pkg/\_\_init\_\_.py \~\& (cand_1)`);
    const formatted = String.raw`- Refactor my\_pkg/__init__.py ~& (cand\_1)`;
    const left = withoutEntry(Buffer.from(`Unreleased\n---\n${formatted}\n- Old\n`), entry);
    expect(left.toString()).toBe('Unreleased\n---\n- Old\n');
  });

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
