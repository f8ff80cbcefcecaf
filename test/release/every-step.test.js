import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { finishInterrupted } from '../../src/release/approve.ts';
import { AS_FIX, addCandidates, column } from '../support/candidates.js';
import { sluice } from '../support/cli.js';
import { localGitHub } from '../support/github.js';
import { git, newFolder } from '../support/repos.js';
import { operate, siteRepo } from '../support/site.js';
import { TEXT, TIDY_TEXT } from '../support/text-project.js';
import { watchedGit } from '../support/watched-git.js';

/** Without it, a spread of the steps is tried. */
const IS_THOROUGH = process.env.EVERY_STEP === 'true';
const STRIDE = IS_THOROUGH ? 1 : 5;
const TIME = { timeout: 3_600_000 };

/** `version` is the deploy command. Every call to the forge lies between two of these. */
const STEPS = 'commit-tree|update-ref|push|fetch|version';

/** A git that runs `action` (shell) just before the `nth` step from the first commit on. */
function atStep(nth, action) {
  const watched = watchedGit(`case $command in ${STEPS})
  if [ "$(sed -n '/^commit-tree$/,$p' "$log" | grep -cxE '${STEPS}')" -eq ${nth} ]; then echo acted >> "$log"; ${action}; fi
esac`);
  return { env: watched.env, hasActed: () => watched.calls().includes('acted') };
}

const KILL_SLUICE = `pid=$PPID; until grep -qa sluice.js /proc/$pid/cmdline; do pid=$(cut -d' ' -f4 /proc/$pid/stat); [ "$pid" -gt 1 ] || exit 1; done; kill -9 $pid; exit 1`;

async function project(hasForge) {
  const forge = hasForge && (await localGitHub());
  const repo = siteRepo({ beta: {}, ...(forge && { forge: forge.config() }) });
  const { cwd } = repo;
  if (forge) forge.host(cwd);
  const home = forge ? forge.bare : cwd;
  const start = git(cwd, 'rev-parse', 'main');
  return {
    ...repo,
    home,
    subjects: () => git(home, 'log', '--format=%s', `${start}..main`).split('\n').filter(Boolean),
    running: (channel) => readFileSync(`${repo.out}/${channel}.js`, 'utf8'),
    async reset() {
      git(cwd, 'reset', '-q', '--hard', start);
      git(home, 'update-ref', 'refs/heads/main', start);
      return (await addCandidates(cwd, [{}], AS_FIX))[0];
    },
  };
}

const STAGES = [
  { args: ['approve'], status: 'beta', channel: 'beta', code: TIDY_TEXT, commits: 0 },
  { args: ['approve', '--production'], status: 'promoted', channel: 'production', code: TIDY_TEXT, commits: 1 },
  { args: ['rollback'], status: 'rolled_back', channel: 'production', code: TEXT, commits: 2 },
];

const take = (operator, { args }, id) =>
  operator[args[0] === 'approve' ? 'approve' : 'rollBack'](id, { production: args.length > 1 });

const HOMES = [
  ['a local base', false],
  ['a forge', true],
];

test.for(HOMES)(
  'with %s, a restart finishes whatever kill -9 interrupted, exactly once',
  TIME,
  async ([, hasForge]) => {
    const { cwd, reset, subjects, running } = await project(hasForge);
    const operator = await operate(cwd);
    const open = new Set(STAGES);
    let [rounds, kills] = [0, 0];
    for (let nth = IS_THOROUGH ? 1 : 3; open.size > 0; nth += STRIDE, rounds++) {
      const id = await reset();
      for (const stage of STAGES) {
        if (open.has(stage)) {
          const { code } = await sluice([...stage.args, id], { cwd, env: atStep(nth, KILL_SLUICE).env });
          expect([0, 'SIGKILL']).toContain(code);
          if (code === 0) open.delete(stage);
          else kills++;
          await finishInterrupted(operator.release);
        } else await take(operator, stage, id);
        const { status, rolling_back } = await operator.read(id);
        expect({ nth, status, rolling_back }).toEqual({ nth, status: stage.status, rolling_back: false });
        expect([nth, subjects().length, running(stage.channel)]).toEqual([nth, stage.commits, stage.code]);
      }
      expect([nth, running('beta'), git(cwd, 'status', '--short')]).toEqual([nth, TEXT, '']);
    }
    const events = await column(cwd, 'events', 'name');
    for (const name of ['contrib.promotion.beta', 'contrib.promoted', 'contrib.rolled_back']) {
      expect(events.filter((each) => each === name)).toHaveLength(rounds);
    }
    expect(kills).toBeGreaterThanOrEqual(STAGES.length);
    if (IS_THOROUGH) console.log(`${kills} kills`);
  },
);

test.for(HOMES)(
  "with %s, a person's push at any step is kept, and what lands was verified on it",
  TIME,
  async ([, hasForge]) => {
    const { cwd, home, reset, subjects, running } = await project(hasForge);
    const index = `${newFolder()}/index`;
    const push = `(export GIT_DIR='${git(home, 'rev-parse', '--absolute-git-dir')}' GIT_INDEX_FILE='${index}'
    git read-tree main && git update-index --add --cacheinfo 100644,$(git hash-object -w --stdin </dev/null),theirs-$$ &&
    git update-ref refs/heads/main $(git -c user.name=P -c user.email=p@example.test commit-tree -p main -m Theirs $(git write-tree))) </dev/null`;
    // A push needs a branch that no work tree has checked out.
    git(cwd, 'switch', '-q', '--detach');
    const path = process.env.PATH;
    let total = 0;
    for (let nth = IS_THOROUGH ? 1 : 2, pushes = 1; pushes > 0; nth += STRIDE) {
      const id = await reset();
      pushes = 0;
      for (const stage of STAGES) {
        const person = atStep(nth, push);
        vi.stubEnv('PATH', person.env.PATH);
        const operator = await operate(cwd);
        const { status, commit } = await take(operator, stage, id);
        vi.stubEnv('PATH', path);
        pushes += person.hasActed();
        const theirs = git(home, 'ls-tree', '--name-only', 'main').match(/^theirs/gm) ?? [];
        expect([nth, theirs.length, subjects().length]).toEqual([nth, pushes, pushes + stage.commits]);
        expect([nth, status, running(stage.channel)]).toEqual([nth, stage.status, stage.code]);
        if (status === 'promoted') expect(operator.verified.at(-1)).toBe(git(home, 'rev-parse', `${commit}^`));
      }
      total += pushes;
    }
    expect(total).toBeGreaterThanOrEqual(STAGES.length);
    if (IS_THOROUGH) console.log(`${total} pushes`);
  },
);
