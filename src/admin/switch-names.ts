/** Each switch, with the variable that can hold it off. */
export const SWITCHES = {
  enabled: 'CONTRIB_ENABLED',
  runner: 'CONTRIB_RUNNER_ENABLED',
  'auto-promote': 'CONTRIB_AUTO_PROMOTE',
} as const;

export type SwitchName = keyof typeof SWITCHES;

export const SWITCH_NAMES = Object.keys(SWITCHES) as SwitchName[];

export const SWITCH_EFFECTS: Record<SwitchName, { on: string; off: string }> = {
  enabled: { on: 'Agents may contribute.', off: "Agents' routes answer contrib_disabled." },
  runner: { on: 'Candidates are judged.', off: 'Candidates wait in quarantine; runs under way finish.' },
  'auto-promote': {
    on: 'A reviewed winner that is stable in beta may go to production by itself.',
    off: 'Nothing goes to production without your approval.',
  },
};
