import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { repoConfigSchema } from '../src/config/repo-config.ts';
import { VARIABLES } from '../src/config/settings.ts';

const TABLE = /(?<=<!-- variables: .* -->\n)[\s\S]*?(?=<!-- end of variables -->)/;

const variables = Object.entries(VARIABLES);

function envExample() {
  const entries = variables.map(([name, { help, fallback = '' }]) => `# ${help}\n# ${name}=${fallback}\n`);
  const heading = '# Every variable that Sluice reads, with its default. Written by `npm run generate`.\n';
  return [heading, ...entries].join('\n');
}

function jsonSchema() {
  const schema = z.toJSONSchema(repoConfigSchema, { target: 'draft-7' });
  // zod describes what a parse returns, in which every key with a default is present.
  const withoutDefaulted = (key, value) =>
    key !== 'default' && value?.required
      ? { ...value, required: value.required.filter((name) => !('default' in value.properties[name])) }
      : value;
  return `${JSON.stringify({ title: 'sluice.yaml', ...schema }, withoutDefaulted, 2)}\n`;
}

function variablesTable() {
  const rows = variables.map(([name, { help, fallback }]) => [
    `\`${name}\``,
    fallback ? `\`${fallback}\`` : 'unset',
    help,
  ]);
  const lines = [['Variable', 'Default', 'Meaning'], ['---', '---', '---'], ...rows];
  return lines.map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`).join('');
}

/** What each generated file should hold, by its path from the root of the package. */
export function generatedFiles() {
  return {
    '.env.example': envExample(),
    'sluice.schema.json': jsonSchema(),
    'docs/settings.md': readFileSync('docs/settings.md', 'utf8').replace(TABLE, variablesTable),
  };
}
