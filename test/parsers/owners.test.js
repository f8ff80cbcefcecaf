// What the owner, the base, and the services that the owner has named give Sluice to read.
import { parseRepoConfig } from '../../src/config/parse-repo-config.ts';
import { readSettings } from '../../src/config/settings.ts';
import { findServerDetails } from '../../src/engine/challenges/refusal.ts';
import { stepsOf } from '../../src/engine/languages/javascript/toolchain/steps.ts';
import { linesOf, parseIni } from '../../src/engine/languages/python/toolchain/project.ts';
import { splitCommands, unquoted } from '../../src/engine/languages/shell.ts';
import { secretsInUrls } from '../../src/engine/workspace/prepare/credentials.ts';
import { readAnswer } from '../../src/house/answer.ts';
import { errorIn } from '../../src/models/faults.ts';
import { recoverCalls } from '../../src/models/recover.ts';
import { withEntry, withoutEntry } from '../../src/release/changelog.ts';
import { rateLimitWait } from '../../src/release/forges/api.ts';
import { printedValues } from '../../src/release/metrics/sources.ts';
import { SluiceError } from '../../src/support/errors.ts';
import { treePath } from '../../src/task-lane/agents/paths.ts';
import { parseTaskFile } from '../../src/task-lane/task-file.ts';
import { decoded, describeParsers, words } from '../support/parsers.js';

const YAML_PIECES = ['- ', ': ', '[', '{', '"', '#', '&a ', '*a', '|', '  ', '---', '<<', '!'];
const SHELL_PIECES = words(`&& ; | ( ) $( \` ' " \\ $ > # = npm run test npx node @`);
const TOOLS = [{ name: 'read_file', schema: { properties: { path: { type: 'string' } } } }];
const CHALLENGE = { challenge_id: 'ch_1', task_type: 'refactor', source: 'old\n' };

describeParsers({
  'sluice.yaml': {
    read: (text) => parseRepoConfig(Buffer.from(text), 'sluice.yaml'),
    refusesWith: SluiceError,
    sample: 'test: |\n  node --test\nfiles:\n  - path: src/a.js\n    tasks: [refactor]\ndeny: [billing/**]\n',
    pieces: YAML_PIECES,
  },
  'a task file': {
    read: (text) => parseTaskFile(Buffer.from(text), 'task.yaml'),
    refusesWith: SluiceError,
    sample: 'title: Closes #12\nrules:\n  - send(): throws\n  - It holds.\n',
    pieces: YAML_PIECES,
  },
  'a variable': {
    read: (text) =>
      ['RATE_LIMIT_GLOBAL', 'CONTRIB_TRUSTED_PROXIES', 'CONTRIB_PUBLIC_URL', 'CONTRIB_RUN_TIMEOUT'].map((name) => {
        try {
          return readSettings({ [name]: text });
        } catch (error) {
          if (error instanceof SluiceError && error.message.includes(name)) return error;
          throw error;
        }
      }),
    pieces: words(': , . / :: off http:// 1:1'),
  },
  'a shell command': {
    read: (text) => splitCommands(text).map((command) => command.words.map((word) => unquoted(word))),
    pieces: SHELL_PIECES,
  },
  "a manifest's script": {
    read: (text) => stepsOf(text, new Map([['test', 'node --test']])),
    pieces: [...SHELL_PIECES, 'npm test', 'npx ', 'cross-env ', 'run-s ', 'c8 '],
  },
  'an INI file': {
    read: (text) => parseIni(decoded(text)),
    sample: '[testenv]\ndeps =\n  pytest\n; a comment\n',
    pieces: words('[ ] = : # ;'),
  },
  'a requirements file': {
    read: (text) => linesOf(decoded(text)),
    sample: '# pinned\npytest>=8  # runner\n\n-r base.txt\n',
    pieces: words('# \\ -r >='),
  },
  'a changelog': {
    read: (text) => withoutEntry(withEntry(Buffer.from(text), 'An entry'), 'An entry'),
    pieces: ['# ', '## [Unreleased]', '- ', '\r\n'],
  },
  "a registry's address": { read: secretsInUrls, pieces: words(':// : @ / % https') },
  'server details in a file': {
    read: findServerDetails,
    sample: 'a\nconst root = "/var/www/site";\n',
    pieces: words('/ /home/ Server=a ; : :// mysql +'),
  },
  "a metrics command's output": {
    read: (text) => printedValues(decoded(text)),
    sample: 'Asking...\n{"requests": 5200, "error_rate": NaN}\n',
    pieces: words('{ } " : , nan -inf'),
  },
  "a forge's rate limit": {
    read(text) {
      const seconds = rateLimitWait({ status: 429, headers: new Map([['retry-after', text]]), text }, 0);
      if (!(seconds >= 1)) throw new Error(`It waits ${seconds} seconds.`);
    },
    pieces: words('- . , : GMT Jan 2030'),
  },
  "a model's calls, written as text": {
    read: (text) => recoverCalls(text, TOOLS),
    sample: '<think>\nno\n</think>\n<function=read_file>\n<parameter=path>\na.js\n</parameter>\n</function>\n',
    pieces: words(`{" { } " <think> </think> <function=read_file> <parameter=path> </parameter> </function> <tool_call>
      <arg_key>a</arg_key><arg_value> [TOOL_CALLS] "name":"read_file"`),
  },
  "a model's answer to a challenge": {
    read: (text) => readAnswer(text, CHALLENGE, 'house'),
    sample: 'Here:\n{\n"candidate": "new", "explanation": "Shorter."\n}\n',
    pieces: words('{ } " : , [ "candidate": {"a":1}'),
  },
  "a provider's error": {
    read: (text) => errorIn(decoded(text)),
    sample: 'data: {}\n\nerror: {"message": "too long"}\n\ndata: [DONE]\n',
    pieces: words('data: error: { } " "error":'),
  },
  'a path from a model': { read: treePath, refusesWith: SluiceError, pieces: words('/ . .. .git /src/ \\') },
});
