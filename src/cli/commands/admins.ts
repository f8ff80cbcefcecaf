import { Option } from 'commander';
import { POWERS, ROLES, type Role } from '../../admin/roles.ts';
import { type CommonOptions, defineCommand } from '../command.ts';

const commands = () => import('../admins.ts');
const NAME = ['<name>', "the admin's name, as the audit log gives it"] as const;

const listCommand = defineCommand('list', {
  summary: 'List the admins and their roles.',
  examples: ['sluice admins list'],
}).action(async (options: CommonOptions) => (await commands()).runList(options));

const roleHelp = ROLES.map((role) => `${role} ${POWERS[role]}`).join('; ');

const addCommand = defineCommand('add', {
  summary: 'Add an admin, and show their token once.',
  examples: ['sluice admins add triage --role moderator'],
})
  .argument(...NAME)
  .addOption(new Option('--role <role>', roleHelp).choices(ROLES).default('viewer'))
  .action(async (name: string, options: CommonOptions & { role: Role }) => (await commands()).runAdd(name, options));

const removeCommand = defineCommand('remove', {
  summary: 'Remove an admin. Their token and their sessions stop at once.',
  examples: ['sluice admins remove triage'],
})
  .argument(...NAME)
  .action(async (name: string, options: CommonOptions) => (await commands()).runRemove(name, options));

export const adminsCommand = defineCommand('admins', {
  summary: 'Decide who may use the console.',
  examples: ['sluice admins list', 'sluice admins add triage --role moderator'],
})
  .addCommand(listCommand)
  .addCommand(addCommand)
  .addCommand(removeCommand);
