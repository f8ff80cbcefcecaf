import { readdirSync } from 'node:fs';

const ENTRY = /^probes\/([\w-]+)\/main\.ts$|\/([\w-]+)\.probe\.ts$/;

/** The probes that are built, by name: each `probes/NAME/main.ts`, and each `NAME.probe.ts` of a language or runner. */
export const probeEntries = () =>
  ['probes', 'src']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => `${folder}/${path}`))
    .flatMap((path) => {
      const [, shared, own] = ENTRY.exec(path) ?? [];
      return (shared ?? own) ? { name: shared ?? own, path } : [];
    });
