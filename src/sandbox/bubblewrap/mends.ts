const MENDS: [symptom: RegExp, mend: string][] = [
  [/flag provided but not defined/, 'Install runsc from December 2022 or later.'],
  [/unrecognized option '--map-user/, 'Install util-linux 2.36 or later.'],
  [/ptrace/i, 'gVisor traces its own children. Set kernel.yama.ptrace_scope to 0 or 1.'],
  [/Unknown option/, 'Install bubblewrap 0.8 or later.'],
  [
    /RTM_NEWADDR|uid.map|setgroups/,
    'AppArmor forbids user namespaces here, as on Ubuntu 24.04. Run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0',
  ],
  [
    /mount.*proc|proc.*mount|cannot change root filesystem propagation/,
    'A container hides /proc or forbids mounts. Start it with --privileged, or run Sluice on the host.',
  ],
  [
    /unshare failed|create new namespace|Creating new namespace|max_user_namespaces/,
    'Allow user namespaces (sudo sysctl -w user.max_user_namespaces=15000), or start the container with --privileged.',
  ],
  [
    /\/sys\/tree/,
    'The writable layer needs overlayfs from Linux 5.11 or later, over a local disk. Set CONTRIB_DATA_DIR to a folder on one.',
  ],
];

/** What to do about a launch that failed with `output`, where the symptom is a known one. */
export function mendFor(output: string): string | undefined {
  return MENDS.find(([symptom]) => symptom.test(output))?.[1];
}
