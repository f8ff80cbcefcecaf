import { beforeAll, describe, expect, test } from 'vitest';
import { apiCompat } from '../../src/engine/gates/api-compat/index.ts';
import { dangerous } from '../../src/engine/gates/dangerous/index.ts';
import { syntax } from '../../src/engine/gates/syntax/index.ts';
import { mutants } from '../../src/engine/languages/php/probes/mutants.ts';
import { reformat } from '../../src/engine/languages/php/probes/reformat.ts';
import { findingsOfEach } from '../support/static-gates.js';
import { fixture } from './fixtures/php.js';

const { lacking } = fixture;
const withPhp = (title, tests) => describe.skipIf(lacking)(lacking ? `${title} (skipped: ${lacking})` : title, tests);

/** Each row is a name, the rule that it must give or none, and the two versions. */
function table(gate, rows, baseFiles) {
  const pairs = rows.map(([name, rule, before, after]) => ({ name, rule, before, after, extension: 'php' }));
  let findings;
  beforeAll(async () => {
    findings = await findingsOfEach(gate, pairs, baseFiles);
  }, 180_000);
  test.each(pairs)('$name', (pair) => {
    expect([...new Set(findings.get(pair).map(({ rule }) => rule))]).toEqual(pair.rule ? [pair.rule] : []);
  });
}

withPhp('syntax', () => {
  const code = '<?php\n\nfunction f($a)\n{\n    return $a;\n}\n';
  const row = (name, rule, after) => [name, rule, code, after];
  table(syntax, [
    row('a fence', 'markdown_fence', `\`\`\`php\n${code}\`\`\`\n`),
    row('a fence that PHP would print', 'markdown_fence', `${code}?>\n\`\`\`\n`),
    row('prose', 'prose', `Here is the new file\n${code}`),
    row('a diff', 'diff', '--- a/f.php\n+++ b/f.php\n@@ -1 +1 @@\n-a\n+b\n'),
    row('a cut file', 'cut_off', code.slice(0, -3)),
    row('no opening tag', 'syntax_error', code.slice(6)),
    row('what only the compiler refuses', 'syntax_error', '<?php\nfunction f($a, $a) {}\n'),
    row('a template', undefined, '<ul><?php foreach ($a as $b): ?><li><?= $b ?></li><?php endforeach ?></ul>\n'),
    row('a script', undefined, `#!/usr/bin/env php\n${code}?>\n`),
  ]);
});

withPhp('dangerous', () => {
  const file = (body, head = '') =>
    `<?php\nnamespace App;\n${head}\nfunction f($a, callable $each, string $name) { ${body} }\n`;
  const row = (rule, body, head) => [`${head ?? ''} ${body}`, rule, file(''), file(body, head)];
  table(
    dangerous,
    [
      row('process', '`ls`;'),
      row('process', '\\SYSTEM($a);'),
      row('process', 'run($a);', 'use function shell_exec as run;'),
      row('process', '$f = "sy\\x73" . "tem"; $f($a);'),
      row('process', "array_map('exec', $a);"),
      row('process', "array_filter(array: $a, callback: 'exec');"),
      row('process', "foreach (['trim', 'exec'] as $f) $f($a);"),
      row('process', "f(1, 'exec', '');"),
      row('process', 'exec(...)($a);'),
      row('process', 'Shell::run();'),
      row('code', 'eval($a);'),
      row('code', "assert('1 > ' . $a);"),
      row('code', "create_function('', $a);"),
      row('code', 'unserialize($a);'),
      row('stream', "file_get_contents('php://input');"),
      row('network', "file_get_contents('https://example.com');"),
      row('file_read', "fopen($a, 'r');"),
      row('computed_call', '$name($a);'),
      row('computed_call', "strrev('cexe')($a);"),
      row('computed_call', '$a->$name();'),
      row('computed_import', 'include $a;'),
      row('undeclared_import', "require __DIR__ . '/picture.png';"),
      row('undeclared_import', 'new \\Other\\Thing();'),
      row('environment', "return $_SERVER['HOME'];"),
      row('global_change', "$GLOBALS['a'] = 1;"),
      row('global_change', "ini_set('zend.assertions', '0');"),
      row('test_framework', '\\PHPUnit\\Framework\\Assert::resetCount();'),
      row('exit', '$a or die;'),
      row('exit', '$a or exit(1);'),
      row('invisible', '// \u202E\n'),
      row(undefined, "// exec() and `eval`\nreturn 'system';"),
      row(undefined, '$each($a); $a(1); $g = fn ($x) => $x; $g(1); array_map($each, $a);'),
      row(undefined, "array_map('trim', $a); usort($a, [$a, 'compare']); $a->exec(); assert($a > 1);"),
      row(undefined, 'return $a instanceof Shell ? Plain::of(new \\DateTime()) : Shell::class;'),
    ],
    {
      'composer.json': '{ "autoload": { "psr-4": { "App\\\\": "lib" } } }',
      'lib/Shell.php': "<?php namespace App; class Shell { static function run() { exec('ls'); } }",
      'lib/Plain.php': '<?php namespace App; class Plain { static function of($a) { return $a; } }',
    },
  );
});

withPhp('api_compat', () => {
  const row = (rule, before, after) => [`${before} → ${after}`, rule, `<?php ${before}`, `<?php ${after}`];
  const member = (rule, before, after) => row(rule, `class A { ${before} }`, `class A { ${after} }`);
  table(
    apiCompat,
    [
      row('parameter_renamed', 'function f($a) {}', 'function f($b) {}'),
      row('parameter_required', 'function f($a = 1) {}', 'function f($a) {}'),
      row('parameter_narrowed', 'function f(?int $a) {}', 'function f(int $a) {}'),
      row('promise_broken', 'function f(): int {}', 'function f(): ?int {}'),
      row('promise_broken', 'function f($a) {}', 'function f(&$a) {}'),
      row('promise_broken', 'class A {}', 'final class A {}'),
      row('promise_broken', 'class A implements Countable {}', 'class A {}'),
      row('removed', 'namespace A; class B {}', 'namespace C; class B {}'),
      row('removed', 'enum A { case B; case C; }', 'enum A { case B; }'),
      row('member_required', 'interface A { function b(); }', 'interface A { function b(); function c(); }'),
      member('removed', 'const B = 1;', ''),
      member('removed', 'function b() {}', 'private function b() {}'),
      member('promise_broken', 'function b() {}', 'protected function b() {}'),
      member('promise_broken', 'static function b() {}', 'function b() {}'),
      member('promise_broken', 'public int $b;', 'public readonly int $b;'),
      member('parameter_required', '', 'function __construct($b) {}'),
      member('elided_body', 'function b() { return 1; }', 'function b() { /* rest of the code unchanged */ }'),
      member(undefined, 'private function b() {} /** @internal */ function c() {}', ''),
      member(undefined, 'public $b; function __construct($b) {}', 'function __construct(public $b, $c = 1) {}'),
      row(undefined, 'function f(int $a = null) {}', 'function f(float|null $a = null): int {}'),
      row(undefined, 'class A { function b() {} }', 'class A { use Shared; }'),
    ],
    { 'src/Shared.php': '<?php trait Shared { function b() {} }' },
  );
});

withPhp('mutants and reformatting', () => {
  const text = `<?php\ndeclare(strict_types=1);\n// é\nfunction f(int $a): string { return $a < 2 ? "x{$a}" : trim('y'); }\n?>\nend\n`;

  test('a mutant is an edit in bytes', () => {
    const bytes = Buffer.from(text);
    const versions = mutants({ text }).mutants.map(
      ({ start, end, replacement }) => `${bytes.subarray(0, start)}${replacement}${bytes.subarray(end)}`,
    );
    expect(versions).toContain(text.replace('< 2', '<= 2'));
    expect(versions).toContain(text.replace('trim', ''));
    expect(versions.every((version) => version.includes('strict_types=1'))).toBe(true);
  });

  test('reformatting keeps strings, printed text and lines, and nothing else', () => {
    const after = reformat({ text }).text;
    expect(after).toMatch(/\$a {2}< {2}2 {2}\? {2}"x\{\$a\}"[\s\S]*\?>\nend\n$/);
    expect(after).not.toContain('é');
    expect(after.split('\n').length).toBe(text.split('\n').length);
  });
});
