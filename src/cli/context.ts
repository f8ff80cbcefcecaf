import { readSettings, type Settings } from '../config/settings.ts';
import { openRepository, type Repository } from '../repo/repository.ts';
import type { CommonOptions } from './command.ts';

export interface Context {
  repo: Repository;
  settings: Settings;
}

export async function openContext(options: CommonOptions): Promise<Context> {
  const settings = readSettings(process.env);
  return { repo: await openRepository(options.repo ?? '.'), settings };
}
