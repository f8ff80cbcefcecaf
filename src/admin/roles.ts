/** Each may do all that those before it may. */
export const ROLES = ['viewer', 'moderator', 'owner'] as const;

export type Role = (typeof ROLES)[number];

export const POWERS: Record<Role, string> = {
  viewer: 'reads everything but the list of admins',
  moderator: 'also manages agents, invites and the board, and pauses files',
  owner: 'also decides on changes, adds tasks, and manages switches, the allowlist and admins',
};

export interface Admin {
  name: string;
  role: Role;
}

export const holdsRole = ({ role }: Admin, needed: Role): boolean => ROLES.indexOf(role) >= ROLES.indexOf(needed);
