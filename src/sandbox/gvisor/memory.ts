import { readlinkSync, statSync } from 'node:fs';
import { entriesOf, sumFields, whileAlive } from '../bubblewrap/memory.ts';

/** What gVisor's own processes may hold before it counts against the run. */
const OWN_KB = 96 * 1024;

/** gVisor keeps all of a run's memory in one file, mapped or not. What it spends on the run's behalf counts as well. */
export function memoryWatch(): (processes: string[], limitKb: number) => boolean {
  let memoryFile: string | undefined;
  const blocks = () =>
    whileAlive(() => (memoryFile && isMemoryFile(memoryFile) ? statSync(memoryFile).blocks : undefined));

  return (processes, limitKb) => {
    // gVisor starts itself anew, and its earlier forms have other descriptors.
    if (blocks() === undefined)
      memoryFile = processes.flatMap((folder) => entriesOf(`${folder}/fd`)).find(isMemoryFile);
    const ownKb = processes.reduce(
      (sum, folder) => sum + sumFields(`${folder}/status`, /^(?:RssAnon|VmSwap|VmPTE):\s+(\d+)/gm),
      0,
    );
    return (blocks() ?? 0) / 2 + Math.max(0, ownKb - OWN_KB) > limitKb;
  };
}

const isMemoryFile = (descriptor: string): boolean =>
  whileAlive(() => readlinkSync(descriptor).startsWith('/memfd:runsc-memory')) ?? false;
