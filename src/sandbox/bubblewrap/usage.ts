import { type Usage, usageOf } from '../usage.ts';
import { processesOf } from './memory.ts';

export function usageOfLaunch(launcherPid: number): Usage | undefined {
  const usages = processesOf(launcherPid).flatMap((folder) => usageOf(folder) ?? []);
  const total = (key: keyof Usage) => usages.reduce((sum, usage) => sum + usage[key], 0);
  return usages.length > 0 ? { running: total('running'), queued: total('queued') } : undefined;
}
