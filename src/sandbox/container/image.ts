import { z } from 'zod';
import { SluiceError } from '../../support/errors.ts';
import { parseJson } from '../../support/json.ts';
import { type ContainerChoice, chooseSandbox } from '../choice.ts';
import { SYSTEM_PATH } from '../sandbox.ts';
import { askEngine, askEngineNow, type EngineName, engineFailure } from './engine.ts';
import { confine, shellIn } from './options.ts';

/** An image as it was when this process first looked. Its name may move on; its id does not. */
export interface Image extends z.infer<typeof factsSchema> {
  engine: EngineName;
  name: string;
  id: string;
}

const LEAST_NODE = '20.19';
const OWN_LIMITS = { memoryMb: 512, processes: 64 };
const COPY_MS = 1_800_000;
const BEGUN = 'begun\n';

const inspectionSchema = z.tuple([
  z.object({ Id: z.string(), Config: z.object({ Volumes: z.record(z.string(), z.unknown()).nullish() }) }),
]);

const factsSchema = z.object({ node: z.string(), arch: z.string(), libc: z.enum(['gnu', 'musl']), cores: z.number() });

const FACTS = `JSON.stringify({
  node: process.versions.node, arch: process.arch, cores: os.availableParallelism(),
  libc: process.report.getReport().header.glibcVersionRuntime ? 'gnu' : 'musl',
})`;

const images = new Map<string, Image>();

export function describeImage({ engine, image: name }: ContainerChoice): Image {
  const key = `${engine} ${name}`;
  const image = images.get(key) ?? examine(engine, name);
  images.set(key, image);
  return image;
}

/** The image whose programs runs have. Undefined where they have this machine's. */
export function imageOfRuns(): Image | undefined {
  const choice = chooseSandbox();
  return 'image' in choice ? describeImage(choice) : undefined;
}

/** What a command of Sluice's own prints in the image; undefined where it fails. Throws where the engine does. */
export function askImage({ engine, id }: Pick<Image, 'engine' | 'id'>, command: string[]): string | undefined {
  const options = confine(engine, OWN_LIMITS);
  const { status, stdout, stderr } = askEngineNow(engine, [
    'run',
    ...options,
    ...shellIn(id, 'echo begun; exec "$@"', command),
  ]);
  if (status === null || !stdout.startsWith(BEGUN)) throw engineFailure(engine, stderr);
  return status === 0 ? stdout.slice(BEGUN.length) : undefined;
}

/**
 * For its first container with another mapping of users, Podman may copy the whole image. That can take minutes, which
 * must not count against a run's time.
 */
export async function prepareImage({ engine, id }: Image, mapping: string[]): Promise<void> {
  const args = ['run', ...mapping, ...confine(engine, OWN_LIMITS), ...shellIn(id, 'true')];
  if (mapping.length > 0) await askEngine(engine, args, COPY_MS);
}

function examine(engine: EngineName, name: string): Image {
  const { stdout, stderr } = askEngineNow(engine, ['image', 'inspect', name]);
  if (/no such image|image not known/i.test(stderr)) {
    throw new SluiceError(`${engine} does not have the image ${name}.`, {
      mend: `Sluice pulls nothing by itself. Build it, or run: ${engine} pull ${name}`,
    });
  }
  const [inspection] = inspectionSchema.safeParse(parseJson(stdout)).data ?? [];
  if (!inspection) throw engineFailure(engine, stderr || stdout);
  const [volume] = Object.keys(inspection.Config.Volumes ?? {});
  if (volume) {
    throw new SluiceError(`The image ${name} has the volume ${volume}, where a run could write without a cap.`, {
      mend: 'Use an image without VOLUME.',
    });
  }
  const id = inspection.Id;
  const facts = factsSchema.safeParse(parseJson(askImage({ engine, id }, ['node', '-p', FACTS]) ?? '')).data;
  if (facts && facts.node.localeCompare(LEAST_NODE, 'en', { numeric: true }) >= 0)
    return { engine, name, id, ...facts };
  throw new SluiceError(`The image ${name} has no Node.js ${LEAST_NODE} or later in ${SYSTEM_PATH}.`, {
    mend: "Sluice's own probes need it, whatever your project's language. Build your image FROM node:22-bookworm.",
  });
}
