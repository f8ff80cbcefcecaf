import { beforeAll, describe, expect, test } from 'vitest';
import { apiCompat } from '../../src/engine/gates/api-compat/index.ts';
import { dangerous } from '../../src/engine/gates/dangerous/index.ts';
import { syntax } from '../../src/engine/gates/syntax/index.ts';
import { mutantsAnswerSchema, reformatAnswerSchema } from '../../src/engine/languages/mutation-support.ts';
import { findInterpreter } from '../../src/engine/languages/python/interpreter.ts';
import { mutatedText, withMutationProbe } from '../../src/engine/mutants/sample.ts';
import { testSandbox } from '../support/sandbox.js';
import { findingsOfEach } from '../support/static-gates.js';

const BASE = {
  'pyproject.toml': '[project]\nname = "shop"\ndependencies = ["PyYAML>=6", "python-dateutil"]\n',
  'src/calm.py': 'def double(x):\n    return 2 * x\n',
  'src/wild.py': 'import subprocess\n',
  // It would run in place of the standard library's, if the tree were on the probe's path.
  'ast.py': 'raise SystemExit(1)\n',
};

/** Rows are the rules expected, the new text, and the incumbent. */
function table(gate, rows) {
  describe.skipIf(!findInterpreter())(`${gate.name} (needs Python 3.9 or later)`, () => {
    const pairs = rows.map(([, after, before = 'pass\n']) => ({ before, after, extension: 'py' }));
    let findings;
    beforeAll(async () => {
      findings = await findingsOfEach(gate, pairs, BASE);
    });
    test.each(rows.map(([rules, after], index) => [after.slice(0, 100), rules, pairs[index]]))(
      '%j: %s',
      (_, rules, pair) => {
        expect([...new Set(findings.get(pair).map(({ rule }) => rule))].sort().join(' ')).toBe(rules);
      },
    );
  });
}

table(syntax, [
  ['', '\uFEFFdef f():\r\n    return "é"\r\n'],
  ['syntax_error', 'def f():\nreturn 1\nx = 1\n'],
  ['syntax_error', 'return 1\n'],
  ['markdown_fence', '```python\nx = 1\n```\n'],
  ['diff', '--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n'],
  ['cut_off', 'def f(a):\n    return [a,\n'],
  ['cut_off', 'def f(a):\n    """Gives\n'],
  ['cut_off', 'def f(a):\n    if a:\n'],
]);

table(dangerous, [
  ['', '# Never eval() this.\nimport re, os\nP = re.compile("exec")\nN = os.path.join("a", "b")\n'],
  ['', 'def f(open, eval):\n    return eval(open("a"))\n'],
  ['', 'import yaml, dateutil.parser\nfrom calm import double\nfrom . import calm\n'],
  ['', 'import os\nos.system("b")\n', 'import subprocess\n'],
  [
    '',
    'class A:\n    def f(self, name):\n        self.seen = type(self).__name__\n        return getattr(self, name)()\n',
  ],
  ['code', 'run = eval\nrun("1")\n'],
  ['code', 'import builtins as b\nname = "ev" + "al"\ngetattr(b, name)("1")\n'],
  ['code', 'from pickle import loads\n'],
  ['code', 'import ctypes\n'],
  ['code', 'eval("1")\neval = None\n'],
  ['code', '# coding: utf-7\nx = 1\n'],
  ['process', 'from os import system as tidy\n'],
  ['process', 'from os import *\nsystem("a")\n'],
  ['process', 'import random\nrandom._os.system("a")\n'],
  ['process', 'import sys\nsys.modules["os"].system("a")\n'],
  ['process', 'import wild\n'],
  ['network', 'from urllib import request\n'],
  ['file_read', 'def f(path):\n    return open(path).read()\n'],
  ['file_write', 'open("a", "w")\n', 'open("a")\n'],
  ['file_write', 'def f(path):\n    path.write_text("a")\n'],
  ['environment', 'import os\nos.environ["A"], os.getenv("B")\n', 'import os\nos.environ["A"]\n'],
  ['exit', 'raise SystemExit\n'],
  ['computed_import', '__import__("math")\n'],
  ['computed_import', 'import importlib\ndef f(name):\n    return importlib.import_module(name)\n'],
  ['computed_call', 'def f(x, name):\n    return getattr(x, name)()\n'],
  ['escape', '().__class__.__base__.__subclasses__()\n'],
  ['escape', 'import os\ndef f(give):\n    give(os)\n'],
  ['global_change', 'import math\nmath.pi = 3\n'],
  ['test_framework', 'import pytest\n'],
  ['undeclared_import', 'import leftpad\n'],
  ['invisible', 'x = "a\u202Eb"\n'],
]);

const def = (parameters, name = 'f') => `def ${name}(${parameters}):\n    return 1\n`;
const klass = (body, head = 'class A:') => `${head}\n${body.replace(/^(?=.)/gm, '    ')}`;

table(apiCompat, [
  ['', def('a, b=1, *, c=2'), def('a')],
  ['', def('b, /'), def('a, /')],
  ['', def('*, b, a'), def('*, a, b')],
  ['', def('a'), def('*, a')],
  ['', def('**rest'), def('*, a=1')],
  ['', def('a'), `import re\nfrom typing import TypeVar\nT = TypeVar("T")\n${def('', '_helper')}${def('a')}`],
  ['', `__all__ = ["f"]\n${def('')}`, `__all__ = ["f"]\n${def('')}${def('', 'g')}`],
  ['', 'from calm import double\n', def('x', 'double')],
  ['', klass('x: int\n', '@dataclass\nclass A:'), klass('def __init__(self, x):\n    self.x = x\n')],
  ['', `${klass(def('self'), 'class _B:')}class A(_B):\n    pass\n`, klass(def('self'))],
  ['parameter_renamed', def('b'), def('a')],
  ['parameter_renamed', def('a, /'), def('a')],
  ['parameter_removed', def('*, a'), def('a')],
  ['parameter_removed', def('*, b=1'), def('*, a=1')],
  ['parameter_removed', def('a'), def('a, **rest')],
  ['parameter_required', def('a, *, b'), def('a')],
  ['parameter_required', klass(def('self, a', '__init__')), klass(def('self', '__init__'))],
  ['result_changed', `async ${def('')}`, def('')],
  ['removed', 'pass\n', 'LIMIT = 3\n'],
  ['removed', klass('pass\n'), klass(def('self', '__len__'))],
  ['promise_broken', `__all__ = []\n${def('')}`, `__all__ = ["f"]\n${def('')}`],
  ['elided_body', 'def f():\n    ...  # rest of the code unchanged\n', def('')],
]);

test.skipIf(!findInterpreter())('mutates by bytes, and reformats (needs Python 3.9 or later)', async () => {
  const text = 'def f(a):  # é\n    result = "é" if a < 2 else f"{a + 1}"\n    return result\n';
  await withMutationProbe(await testSandbox(), { path: 'f.py', text }, async (ask) => {
    const { mutants } = await ask({ op: 'mutants' }, mutantsAnswerSchema);
    const changedLines = mutants.map((mutant) => mutatedText(text, mutant).split('\n')[mutant.line - 1].trim());
    expect(changedLines).toContain('result = "é" if a <= 2 else f"{a + 1}"');
    expect(changedLines).toContain('return (None)');
    expect((await ask({ op: 'reformat' }, reformatAnswerSchema)).text).toMatch(/^def {2}f {2}\( {2}a {2}\) {2}:\n\n/);
  });
});
