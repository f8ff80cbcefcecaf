// Values on which code often goes wrong, whatever it does.

export const EDGE_CHARACTERS = [
  ...' \t\n\r\0\v\f\u001b\u007f\u0085\u00a0\u2028\u200b\ufeff\u3000',
  ...'!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~',
  ...'aAzZiIeExX019',
  ...'éÉßİıſǅñøÆяЖΣς中あ한א٣½²\u0301\u200d\ufe0f’“–€😀𝒳',
  '\ud83d',
  '\r\n',
];

// biome-ignore format: a row for each sort
export const EDGE_WORDS = [
  '', ' ', '  ', '--', '..', '//', '\\\\', '\n\n', '$&', '$1', '%', '%20', '%zz', '%E4%B8%AD', '&amp;', '\u001b[31m',
  '0', '1', '-1', '00', '007', '1.5', '.5', '5.', '-0', '+1', '1e3', '0x1f', '1,000', '9007199254740993', 'NaN', 'Infinity',
  'a', 'ab', 'abc', 'foo', 'Foo', 'FOO', 'fooBar', 'XMLHttp', 'foo bar', 'foo-bar', 'foo_bar', 'a1b2', "it's", 'a.b.c', 'a[0]',
  'true', 'false', 'null', 'undefined', '__proto__', 'constructor', 'prototype', 'toString', 'hasOwnProperty', 'length',
  'e\u0301', '👨‍👩‍👧', '🇩🇪', 'ＡＢ',
];

/** Keys that an object seems to have when it does not. */
export const INHERITED_NAMES = [
  '__proto__',
  'constructor',
  'prototype',
  'toString',
  'valueOf',
  'hasOwnProperty',
  'length',
];

export const EDGE_KEYS = ['a', 'b', 'c', 'a', 'b', 'id', '0', '1', '', 'a.b', 'A', ...INHERITED_NAMES];

/** Whole texts of the usual formats, for a place whose name or samples suggest none. */
export const FORMATS: [name: RegExp, texts: string[]][] = [
  [
    /ur[li]|href|link|host|origin/i,
    [
      'https://example.com/a/b?x=1&y=2#top',
      'http://user@example.com:8080/',
      '//example.com',
      '/a/../b/',
      'mailto:a@example.com',
      'http://[::1]/',
    ],
  ],
  [/path|file|dir/i, ['/a/b.txt', 'a/b/', './a', '../a', 'C:\\a\\b', '.hidden', 'a.tar.gz']],
  [/mail/i, ['a@example.com', 'A.B+c@mail.example.com']],
  [/date|time|day/i, ['2024-02-29', '2023-12-31T23:59:59.999Z', '1970-01-01T00:00:00+05:30', '12:30']],
  [/locale|lang/i, ['en', 'en-US', 'tr', 'de', 'lt', 'ar-EG']],
  [/colou?r|hex/i, ['#fff', '#1a2B3c', '#11223344', 'rgb(0, 128, 255)', 'red']],
  [/version/i, ['1.2.3', 'v0.10.0', '1.0.0-beta.2+build']],
  [/json|html|text|source/i, ['{"a":[1,null]}', '<a href="x">b</a>', 'One two.\n  Three four\n\n\tfive']],
];

export const EDGE_NUMBERS = [
  ...[0, 1, -1, 2, 3, 7, 10, 12, 60, 99, 100, 101, 255, 256, 999, 1000, 1023, 1024, 65535, 65536, 1e6, 1e9],
  ...[0.5, -0.5, 1.5, 2.5, -1.5, 0.1, 0.999, 1.005, 0.0001, 1e-7, 999.999, 1234.5678],
  ...[2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2 ** 32, 1e12, 1e15, Number.MAX_SAFE_INTEGER, 1e21, 1e30],
  ...[-0, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY],
];

export const EDGE_DATES = [
  '1970-01-01',
  '2000-02-29',
  '2023-01-31T12:00Z',
  '2023-12-31T23:59:59.999Z',
  '2024-02-29T06:30Z',
  '2024-03-10T10:00Z',
  '2100-02-28',
  '1969-07-20T20:17Z',
].map(Date.parse);

export const EDGE_PATTERNS = ['/a/', '/a/g', '/^a.*$/i', '/\\s+/g', '/(\\w)(\\d)?/', '/(?:)/', '/[.,-]/gu', '/^b/my'];

export const EDGE_WAITS = [1, 10, 100, 999, 1000, 60_000, 3_600_000, 86_400_000];
