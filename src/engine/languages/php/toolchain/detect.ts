import type { DetectedCommands } from '../../toolchain.ts';
import { runsPhpunit } from '../phpunit/command.ts';
import { type Project, packagesIn } from './project.ts';

const TEST_SCRIPTS = ['test', 'tests', 'phpunit', 'test:unit', 'unit'];
const CHECK_SCRIPTS = ['ci', 'check', 'lint', 'analyse', 'analyze', 'phpstan', 'psalm'];
const PHPUNIT_SETTINGS = ['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist'];
const PLAIN_RUNNER = /^(tests?\/(run|run[-_]tests|all|index|tests?)|tests?|run[-_]tests)\.php$/;

const DUMP = 'composer dump-autoload --dev --no-scripts';

function prepareFor({ tree, manifest, vendor }: Project): string | undefined {
  if (!manifest || tree.entries.has(`${vendor}/autoload.php`)) return undefined;
  const needsOnlyTools = packagesIn(manifest.require).length === 0;
  return needsOnlyTools ? `composer install || ${DUMP}` : 'composer install';
}

/** A map of classes that was written for the base would lack a new class, or name a file that has moved. */
function needsFreshMap({ manifest }: Project): boolean {
  if (!manifest) return false;
  const { autoload, 'autoload-dev': forTests, config } = manifest;
  return (
    autoload.classmap.length + forTests.classmap.length > 0 ||
    !!config['classmap-authoritative'] ||
    !!config['optimize-autoloader']
  );
}

function impliedTest({ tree, manifest }: Project): string | undefined {
  const runner = manifest && 'pestphp/pest' in manifest['require-dev'] ? 'pest' : 'phpunit';
  if (PHPUNIT_SETTINGS.some((path) => tree.entries.has(path))) return runner;
  const paths = [...tree.entries.keys()];
  const script = paths.find((path) => PLAIN_RUNNER.test(path));
  if (script) return `php ${script}`;
  const folder = paths.map((path) => /^([Tt]ests?)\/.*Test\.php$/.exec(path)?.[1]).find(Boolean);
  return folder && `${runner} ${folder}`;
}

export function detect(project: Project): DetectedCommands {
  const scripts = project.manifest?.scripts ?? {};
  const named = (names: string[]) => names.filter((name) => scripts[name]?.length).map((name) => `composer ${name}`);
  const tests = named(TEST_SCRIPTS);
  // A test script with several steps also lints or analyses.
  const isMoreThanTests = (scripts.test?.length ?? 0) > 1 || !!scripts.test?.some((line) => line.includes('&&'));
  return {
    prepare: prepareFor(project),
    build: needsFreshMap(project) ? DUMP : undefined,
    test: tests.find((command) => runsPhpunit(command, project)) ?? impliedTest(project) ?? tests[0],
    ci: named(['ci', ...(isMoreThanTests ? ['test'] : []), ...CHECK_SCRIPTS])[0]?.replace(
      /^composer (?=ci|check)/,
      'composer run ',
    ),
  };
}
