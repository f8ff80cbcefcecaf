import type { ApiItem, Forward } from '../../languages/analysis.ts';
import type { Modules } from '../../languages/modules.ts';

/** An item, and the file whose imports it refers to. */
export interface Located {
  item: ApiItem;
  path: string;
}

/** An item with all the members that it has from other files. */
export interface Surface extends Located {
  members: Map<string, Located>;
  /** What else may give it members. */
  unseen: string[];
}

const MAX_HOPS = 8;

export const nameOfForward = ({ specifier, name }: Forward): string => (name ? `${name} of ${specifier}` : specifier);

/** Follows re-exports through the project's files. */
export function surfaceReader(modules: Modules): (located: Located) => Promise<Surface> {
  const known = new Map<ApiItem, Surface>();

  async function follow({ specifier, name }: Forward, from: string, trail: ApiItem[]): Promise<Surface | undefined> {
    const target = await modules.resolve(specifier, from);
    if (target.status !== 'file' || trail.length > MAX_HOPS) return undefined;
    const [analysis] = await modules.analyse([target.path]);
    if (analysis?.status !== 'parsed' || trail.includes(analysis.api)) return undefined;
    const module = await surfaceOf({ item: analysis.api, path: target.path }, trail);
    if (name === undefined) return module;
    const member = module.members.get(name);
    return member && surfaceOf(member, trail);
  }

  async function surfaceOf({ item, path }: Located, trail: ApiItem[]): Promise<Surface> {
    const earlier = known.get(item);
    if (earlier) return earlier;
    const members = new Map(item.members?.map(([name, member]) => [name, { item: member, path }]));
    const surface: Surface = { item, path, members, unseen: [...(item.unseen ?? [])] };
    for (const forward of [item.forward ?? [], item.includes ?? []].flat()) {
      const other = await follow(forward, path, [...trail, item]);
      if (!other) {
        surface.unseen.push(nameOfForward(forward));
        continue;
      }
      if (forward === item.forward) Object.assign(surface, { item: other.item, path: other.path });
      surface.unseen.push(...other.unseen, ...(other.item.isCut ? [nameOfForward(forward)] : []));
      for (const [name, member] of other.members) {
        if (!members.has(name) && (name !== 'default' || forward === item.forward)) members.set(name, member);
      }
    }
    known.set(item, surface);
    return surface;
  }

  return (located) => surfaceOf(located, []);
}
