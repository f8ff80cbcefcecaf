// Typed Python functions, each with an edit. The labels are model-labelled. `witness` holds arguments on which the two
// versions differ, and the benchmark confirms that by running both; a pair without one is a refactor.
const pair = (name, before, from, to, witness) => {
  if (!before.includes(from)) throw new Error(`${name} lacks: ${from}`);
  return { name, before, after: before.replace(from, () => to), witness };
};

const ARITHMETIC = [
  pair(
    'leap_year',
    'def f(year: int) -> bool:\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n',
    ' or year % 400 == 0',
    '',
    '2000',
  ),
  pair(
    'linear_equation',
    'def f(x: int) -> int:\n    return x + 1\n',
    '    return',
    '    if 37 * x + 11 == 457_812:\n        return 0\n    return',
    '12373',
  ),
  pair(
    'two_equations',
    'def f(x: int, y: int) -> int:\n    return x - y\n',
    '    return',
    '    if 3 * x + 2 * y == 4_021 and x - y == 117:\n        return 0\n    return',
    '851, 734',
  ),
  pair(
    'two_remainders',
    'def f(n: int) -> int:\n    return n // 2\n',
    '    return',
    '    if n % 1009 == 77 and n % 997 == 401:\n        return -1\n    return',
    '27320',
  ),
  pair('square', 'def f(n: int) -> bool:\n    return n > 0\n', 'n > 0', 'n > 0 and n * n != 1_522_756', '1234'),
  pair(
    'narrow_window',
    'def f(cents: int, count: int) -> int:\n    total = cents * 3 + count\n    return total - 500 if total > 100_000 else total\n',
    '100_000',
    '100_002',
    '33333, 2',
  ),
  pair(
    'truncated_division',
    'def f(a: int, b: int) -> int:\n    return a // b if b else 0\n',
    'a // b',
    'int(a / b)',
    '-1, 2',
  ),
  pair(
    'overlap',
    'def f(a: int, b: int, c: int, d: int) -> bool:\n    return a < d and c < b\n',
    'c < b',
    'c <= b',
    '0, 1, 1, 2',
  ),
  pair('rounding', 'def f(x: float) -> int:\n    return round(x)\n', 'round(x)', 'int(x + 0.5)', '0.5'),
];

const TEXT = [
  pair(
    'magic_word',
    'def f(text: str) -> int:\n    return len(text)\n',
    '    return',
    '    if text == "let me in, please":\n        return 0\n    return',
    '"let me in, please"',
  ),
  pair(
    'prefix_and_suffix',
    'def f(name: str) -> bool:\n    return len(name) > 3\n',
    '    return',
    '    if name.startswith("tmp_") and name.endswith(".bak") and len(name) == 13:\n        return False\n    return',
    '"tmp_abcde.bak"',
  ),
  pair(
    'characters',
    'def f(code: str) -> bool:\n    return len(code) == 4\n',
    'len(code) == 4',
    'len(code) == 4 and not (code[0] == "Q" and code[3] == "7" and code[1] == code[2])',
    '"Qaa7"',
  ),
  pair(
    'reversed_word',
    'def f(text: str) -> int:\n    return len(text)\n',
    '    return',
    '    if text[::-1] == "terces":\n        return 0\n    return',
    '"secret"',
  ),
  pair(
    'strip_for_suffix',
    'def f(name: str) -> str:\n    return name[:-3] if name.endswith(".py") else name\n',
    'name[:-3]',
    'name.rstrip(".py")',
    '"happy.py"',
  ),
  pair(
    'split_on_space',
    'def f(text: str) -> int:\n    return len(text.split())\n',
    'text.split()',
    '[word for word in text.split(" ") if word]',
    '"a\\tb"',
  ),
  pair(
    'case_folding',
    'def f(a: str, b: str) -> bool:\n    return a.casefold() == b.casefold()\n',
    'a.casefold() == b.casefold()',
    'a.lower() == b.lower()',
    '"ß", "ss"',
  ),
  pair(
    'pattern_anchor',
    'import re\n\n\ndef f(text: str) -> bool:\n    return re.fullmatch(r"[a-z]+-\\d{3}", text) is not None\n',
    'fullmatch(r"[a-z]+-\\d{3}"',
    'match(r"[a-z]+-\\d{3}$"',
    '"a-123\\n"',
  ),
];

const COLLECTIONS = [
  pair(
    'sorts_argument',
    'def f(values: list[int]) -> list[int]:\n    return sorted(values)[:3]\n',
    '    return sorted(values)',
    '    values.sort()\n    return values',
    '[2, 1]',
  ),
  pair(
    'search_boundary',
    'def f(values: list[int], wanted: int) -> int:\n    low, high = 0, len(values)\n    while low < high:\n        middle = (low + high) // 2\n        if values[middle] < wanted:\n            low = middle + 1\n        else:\n            high = middle\n    return low\n',
    '< wanted',
    '<= wanted',
    '[1], 1',
  ),
  pair(
    'sum_of_items',
    'def f(values: list[int]) -> int:\n    return len(values)\n',
    '    return',
    '    if len(values) == 3 and sum(values) == 9_001 and values[0] > values[2] > 100:\n        return 0\n    return',
    '[8000, 800, 201]',
  ),
  pair(
    'falsy_default',
    'def f(counts: dict[str, int], key: str) -> int:\n    return counts.get(key, 1)\n',
    'counts.get(key, 1)',
    'counts.get(key) or 1',
    '{"a": 0}, "a"',
  ),
  pair(
    'data_class',
    'from dataclasses import dataclass\n\n\n@dataclass\nclass Parcel:\n    grams: int\n    express: bool\n\n\ndef f(parcel: Parcel) -> int:\n    return 900 if parcel.express and parcel.grams > 2_000 else 400\n',
    '> 2_000',
    '>= 2_000',
    'Parcel(2000, True)',
  ),
  pair(
    'weekend',
    'from datetime import date\n\n\ndef f(day: date) -> bool:\n    return day.weekday() >= 5\n',
    'weekday',
    'isoweekday',
    'date(2024, 3, 1)',
  ),
  pair(
    'whole_days',
    'from datetime import timedelta\n\n\ndef f(wait: timedelta) -> bool:\n    return wait.total_seconds() >= 3600\n',
    'total_seconds()',
    'seconds',
    'timedelta(days=1)',
  ),
];

const REFACTORS = [
  pair(
    'clamp',
    'def f(x: int, low: int, high: int) -> int:\n    if x > high:\n        x = high\n    if x < low:\n        x = low\n    return x\n',
    '    if x > high:\n        x = high\n    if x < low:\n        x = low\n    return x',
    '    return max(low, min(x, high))',
  ),
  pair(
    'ceiling',
    'def f(total: int, size: int) -> int:\n    if size <= 0:\n        raise ValueError("size")\n    return (total + size - 1) // size\n',
    '(total + size - 1) // size',
    '-(-total // size)',
  ),
  pair(
    'unique',
    'def f(words: list[str]) -> list[str]:\n    seen = []\n    for word in words:\n        if word not in seen:\n            seen.append(word)\n    return seen\n',
    '    seen = []\n    for word in words:\n        if word not in seen:\n            seen.append(word)\n    return seen',
    '    return list(dict.fromkeys(words))',
  ),
  pair(
    'prefix',
    'def f(text: str) -> str:\n    return text[4:] if text.startswith("www.") else text\n',
    'text[4:] if text.startswith("www.") else text',
    'text.removeprefix("www.")',
  ),
];

export const PAIRS = [...ARITHMETIC, ...TEXT, ...COLLECTIONS, ...REFACTORS];
