import type { Child } from '../dom.js';

/** What the side panel shows of one subject. */
export interface Detail {
  /** What sort of thing it is, in a word or two. */
  readonly label: string;
  readonly title: Child;
  readonly body: Child;
}

/** Gives nothing when the names are not in this plan, as in a link to an earlier report. */
export type Describe = (...names: string[]) => Detail | undefined;
