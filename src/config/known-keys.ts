import { z } from 'zod';
import { repoConfigSchema } from './repo-config.ts';

interface Shape {
  properties?: Record<string, Shape>;
  items?: Shape;
  anyOf?: Shape[];
}

interface Place {
  /** The keys that lead there from the top. */
  path: string[];
  isList: boolean;
  keys: string[];
}

function placesIn({ properties, items, anyOf = [] }: Shape, path: string[], isList = false): Place[] {
  return [
    ...(properties ? [{ path, isList, keys: Object.keys(properties) }] : []),
    ...Object.entries(properties ?? {}).flatMap(([key, shape]) => placesIn(shape, [...path, key])),
    ...(items ? placesIn(items, path, true) : []),
    ...anyOf.flatMap((shape) => placesIn(shape, path, isList)),
  ];
}

/** Every mapping of sluice.yaml, from the top down. */
export const knownPlaces = (): Place[] => placesIn(z.toJSONSchema(repoConfigSchema) as Shape, []);
