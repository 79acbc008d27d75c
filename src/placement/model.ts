import type { Notice } from '../base/notice.js';

/** Each unit's component, by index. */
export type Components = readonly string[];

export interface PlacedUnit {
  readonly component: string;
  /** One short phrase, such as `anchor of network` or `pinned by --pin`. */
  readonly reason: string;
}

/** Where every unit goes. No component is empty, and every edge points to the same or an earlier one. */
export interface Placement {
  /** In apply order. */
  readonly components: readonly string[];
  readonly units: ReadonlyMap<string, PlacedUnit>;
  /** A line on what each component is, for a cut by service. */
  readonly descriptions?: ReadonlyMap<string, string> | undefined;
  readonly cost: number;
  readonly lowerBound: number;
  readonly optimal: boolean;
  /** What plain grouping by resource type would give. */
  readonly byType: { readonly crossEdges: number; readonly cycles: readonly (readonly string[])[] };
  /** The layers of a root that the usual ones left lopsided, as `--components` would list them. */
  readonly chosenLayers?: readonly string[] | undefined;
  readonly notices: readonly Notice[];
}
