import type { ContainerChoice } from '../choice.ts';
import { requireBinariesFor } from '../native-packages.ts';
import type { Sandbox } from '../sandbox.ts';
import { supervise } from '../session.ts';
import { describeEngine } from './engine.ts';
import { describeImage, prepareImage } from './image.ts';
import { launch } from './launch.ts';
import { removeLeftovers } from './leftovers.ts';
import { ownershipUnder } from './ownership.ts';

/** Docker or Podman. A run has the image's programs and none of the machine's, so no folder needs hiding. */
export async function container(choice: ContainerChoice): Promise<Sandbox> {
  const { engine } = choice;
  const facts = await describeEngine(engine);
  const ownership = ownershipUnder(engine, facts);
  const image = describeImage(choice);
  requireBinariesFor(image);
  await removeLeftovers(engine);
  await prepareImage(image, ownership.options);
  return {
    id: `${engine} ${image.id} ${ownership.writer ?? ''}`,
    mend: `Check that \`${engine} info\` lists the limits on memory and pids: they need cgroups v2. The image needs sh, grep and coreutils.`,
    leastMemoryMb: 4,
    open: (spec) => supervise(launch(spec, { image, ownership, facts }), spec),
    adopt: ownership.adopt,
  };
}
