import { beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { branchesNotIn } from '../../src/engine/behaviour/changed.ts';
import { withHosts } from '../../src/engine/behaviour/hosts.ts';
import { php } from '../../src/engine/languages/php/index.ts';
import { describeBranches, findBranches } from '../../src/engine/languages/php/probes/outline/branches.ts';
import { patternOf } from '../../src/engine/languages/php/probes/outline/literals.ts';
import { shapesOfType } from '../../src/engine/languages/php/probes/outline/types.ts';
import { parse } from '../../src/engine/languages/php/probes/parse.ts';
import { engineOn } from '../support/engine.js';
import { versionsOn } from '../support/hosts.js';
import { fixture } from './fixtures/php.js';

const { lacking } = fixture;

const subject = String.raw`<?php
declare(strict_types=1);
namespace App {
    enum Size: int { case Small = 1; }
    function same(mixed $a) { return $a; }
    function half(int $a) { return $a / 2.0; }
    function cut(string $a) { return $a[0]; }
    function push(array &$items) { $items[] = 1; }
    function later(int $a = 1, int $b = 2) { return [$a, $b]; }
    function counted() { static $count = 0; return ++$count; }
    function now() { return [time(), date('Y'), (new \DateTime('+1 day'))->format('Y'), random_int(0, 1 << 30), rand()]; }
    function noisy(array $a) { echo 'hello'; return $a['b']; }
    function endless() { while (true) { try { for (;;); } catch (\Throwable) {} } }
    function quits() { exit(0); }
    function fatal() { eval('function time() {}'); }
    function runs() { return function_exists('exec') || function_exists('fsockopen'); }
    function refuses() { throw new \RangeException('no'); }
    function numbers() { yield 1; yield 'a' => 2; }
    function adder(int $a) { return fn (int $b) => $a + $b; }
    class Box { private $items = []; function add(Item $item) { return array_push($this->items, $item); } }
}
?>
`;

const call = (name, ...args) => ({ path: [`App\\${name}`], how: 'call', args });
const list = (...items) => ({ kind: 'list', items });

describe.skipIf(lacking)(lacking ? `calling PHP (skipped: ${lacking})` : 'calling PHP', () => {
  const travellers = [
    { kind: 'number', text: '2.0' },
    { kind: 'bigint', text: '9223372036854775807' },
    { kind: 'bytes', items: [255] },
    { kind: 'record', fields: [['a', list(1.5)]] },
    { kind: 'map', items: [list(1, 'a'), list(0, 'b')] },
    { kind: 'date', variant: 'DateTime', text: '86400500' },
    { kind: 'duration', text: '-90000' },
    { kind: 'enum', text: 'App\\Size::Small' },
  ];
  const cases = {
    values: travellers.map((value) => call('same', value)),
    half: [call('half', 4)],
    cut: [call('cut', 'é')],
    push: [{ ...call('push', list()), names: ['&items'] }],
    later: [{ ...call('later', { kind: 'undefined' }, 5), names: ['a', 'b'] }],
    counted: [call('counted'), call('counted')],
    countedAgain: [call('counted')],
    now: [call('now')],
    nowAgain: [call('now')],
    noisy: [call('noisy', list())],
    endless: [call('endless')],
    quits: [call('quits')],
    fatal: [call('fatal')],
    runs: [call('runs')],
    refuses: [call('refuses')],
    numbers: [call('numbers')],
    adder: [call('adder', 1), { on: 0, path: [], how: 'call', args: [2] }],
  };
  let seen;
  let callables;
  let timed;

  beforeAll(async () => {
    const { base } = await engineOn({
      'src/all.php': subject,
      'src/Item.php': '<?php\nnamespace App;\nclass Item {}\n',
    });
    await withHosts(await versionsOn(base), async (hosts) => {
      const options = { pair: 'one', watched: { before: [], after: [] }, only: 'before' };
      const loaded = await hosts.load({ language: php, path: 'src/all.php' }, options);
      const side = loaded.sides.before;
      callables = loaded.callables.before;
      const plans = Object.values(cases).map((calls) => ({ calls, seed: 1 }));
      const { outcomes } = await side.run(plans, { steps: 1000, ms: 10_000 }, true);
      seen = Object.fromEntries(Object.keys(cases).map((name, index) => [name, JSON.parse(outcomes[index])]));
      const anything = z.looseObject({});
      await side.ask(
        { op: 'stage', cases: [cases.adder, cases.refuses].map((calls) => ({ calls, seed: 1 })) },
        anything,
      );
      timed = await side.ask({ op: 'time' }, anything);
    });
  }, 120_000);

  test('values come back as they went', () => expect(seen.values.map(({ value }) => value)).toEqual(travellers));

  test.each([
    ['half', { value: { kind: 'number', text: '2.0' } }],
    ['cut', { value: { kind: 'bytes', items: [195] } }],
    ['push', { args: [list(1)] }],
    ['later', { value: list(1, 5) }],
    ['counted', { value: 2 }],
    ['countedAgain', { value: 1 }],
    ['noisy', { printed: 'hello', warned: 'Undefined array key "b"' }],
    ['endless', { ending: 'hung' }],
    ['quits', { ending: 'exited' }],
    ['fatal', { ending: 'exited' }],
    ['runs', { value: false }],
    ['refuses', { ending: 'threw', value: { text: 'RangeException', fields: [['message', 'no']] } }],
    ['numbers', { value: { kind: 'iterator', items: [1, list('a', 2)] } }],
    ['adder', { value: 3 }],
  ])('observes %s', (name, expected) => expect(seen[name].at(-1)).toMatchObject(expected));

  test('the clock and chance follow the seed', () => {
    expect(seen.now).toEqual(seen.nowAgain);
    expect(seen.now[0].value.items.slice(1, 3)).toEqual(['2020', '2021']);
  });

  test('offers the classes that its parameters need', () =>
    expect(callables.filter(({ how }) => how === 'new').map(({ path }) => path[0])).toEqual(['App\\Box', 'App\\Item']));

  test('times staged calls', () => expect(timed).toEqual({ completed: 1 }));
});

test('layout, spelling and the names of locals change no branch', () => {
  const outline = (text) => ({ branches: describeBranches(parse(text), findBranches(parse(text))) });
  const before = outline(`<?php namespace A; function f($a) { $b = array('x'); if (strlen($a)) return $b; return 1; }`);
  const changed = (text) => branchesNotIn(before, outline(text)).changed.length;
  expect(
    changed(`<?php namespace A;\nfunction f($a) {\n$c = ["x",]; // c\nif (\\strlen($a)) { return ($c); }\nreturn 1; }`),
  ).toBe(0);
  expect(changed(`<?php namespace A; function f($a) { $b = array('x'); if (strlen($a)) return $b; return 2; }`)).toBe(
    1,
  );
});

test.each([
  ['?int', [{ kind: 'null' }, { kind: 'number', name: 'integer' }]],
  ['array<string, int[]>', [{ kind: 'record', item: [{ kind: 'list', item: [{ kind: 'number' }] }] }]],
  [
    "array{a: 'x|y', b?: bool}",
    [{ fields: [{ name: 'a', required: true, shapes: [{ literal: 'x|y' }] }, { required: false }] }],
  ],
])('reads the type %s', (type, shapes) => expect(shapesOfType(type, () => [])).toMatchObject(shapes));

test('spells a PCRE pattern for the host', () =>
  expect(patternOf('{\\A(?P<a>[[:digit:]]++) \\pL # a letter\n}xu')).toEqual({
    source: '^(?<a>[0-9]+)\\p{L}',
    flags: 'u',
  }));

test('writes calls that can be pasted', () => {
  const sequence = [
    { path: ['A\\B'], how: 'new', args: [{ kind: 'undefined' }, '$a\n'], names: ['a', 'b'] },
    { on: 0, path: ['sort'], how: 'call', args: [list(1, "it's")], names: ['&items'] },
  ];
  expect(php.calls.showCalls(sequence)).toEqual([
    '$r1 = new A\\B(b: "\\$a\\n")',
    "$items = [1, 'it\\'s']; $r1->sort($items)",
  ]);
});
