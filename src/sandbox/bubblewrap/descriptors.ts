import { openSync, readdirSync, readFileSync } from 'node:fs';

const CLOSE_ON_EXEC = 0o2000000;

let inherited: { descriptors: number[]; blank: number } | undefined;

/**
 * `pipeCount` pipes, and /dev/null over every descriptor that whoever started Sluice left open.
 * Such a descriptor would otherwise pass through every exec, into the run.
 */
export function stdioWith(pipeCount: number): ('pipe' | 'ignore' | number)[] {
  inherited ??= {
    descriptors: readdirSync('/proc/self/fd').map(Number).filter(survivesExec),
    blank: openSync('/dev/null', 'r'),
  };
  const { descriptors, blank } = inherited;
  return Array.from({ length: Math.max(pipeCount, ...descriptors.map((fd) => fd + 1)) }, (_, fd) => {
    if (fd < pipeCount) return 'pipe';
    return descriptors.includes(fd) ? blank : 'ignore';
  });
}

function survivesExec(fd: number): boolean {
  try {
    const flags = /^flags:\s+(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${fd}`, 'latin1'))?.[1] ?? '0';
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    // It was closed since it was listed.
    return false;
  }
}
