import { writeFileSync } from 'node:fs';
import { build } from 'tsdown';

// The schemas are TypeScript, which Node 20 cannot import as it is.
const outDir = 'node_modules/.cache/sluice-generate';
await build({ config: false, entry: 'scripts/generated-files.js', outDir, dts: false, logLevel: 'error' });
const { generatedFiles } = await import(`../${outDir}/generated-files.mjs`);

for (const [path, content] of Object.entries(generatedFiles())) writeFileSync(path, content);
