import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/**/*.test.js'], testTimeout: 400_000, hookTimeout: 400_000, maxWorkers: 2 },
});
