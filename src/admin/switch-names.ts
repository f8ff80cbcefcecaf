/** Each switch, with the variable that can hold it off. */
export const SWITCHES = {
  enabled: 'CONTRIB_ENABLED',
  runner: 'CONTRIB_RUNNER_ENABLED',
  'auto-promote': 'CONTRIB_AUTO_PROMOTE',
} as const;

export type SwitchName = keyof typeof SWITCHES;
