import type { Shape } from '../../src/engine/calls/protocol.ts';

export const declared = (kind: Shape['kind'], more?: Partial<Shape>): Shape => ({ kind, by: 'declared', ...more });
export const used = (kind: Shape['kind'], more?: Partial<Shape>): Shape => ({ kind, by: 'used', ...more });

/** One claim for each kind, source and literal. */
export function merged(shapes: readonly Shape[]): Shape[] {
  const groups = new Map<string, Shape[]>();
  for (const shape of shapes) {
    const key = JSON.stringify([shape.kind, shape.by, shape.literal, shape.name]);
    groups.set(key, [...(groups.get(key) ?? []), shape]);
  }
  return [...groups.values()].slice(0, 60).flatMap((group) => {
    const fields = group.flatMap((shape) => shape.fields ?? []);
    const names = [...new Set(fields.map(({ name }) => name))].slice(0, 60);
    const item = group.some((shape) => shape.item) ? merged(group.flatMap((shape) => shape.item ?? [])) : undefined;
    const named = names.map((name) => ({
      name,
      shapes: merged(fields.flatMap((field) => (field.name === name ? field.shapes : []))),
    }));
    return group[0] ? { ...group[0], item, fields: named.length > 0 ? named : undefined } : [];
  });
}
