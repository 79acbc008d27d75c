/** `from` reads `to`, so its part may not come first. Parting them costs `weight`, a whole number. */
export interface Link {
  readonly from: number;
  readonly to: number;
  readonly weight: number;
}

/** A preference for being in one part. */
export interface Pull {
  readonly part: number;
  readonly weight: number;
}

export interface Node {
  readonly pin?: number | undefined;
  /** The least possible weight of these is given up, whatever that costs. */
  readonly anchors: readonly Pull[];
  /** Each adds its weight to the cost when the node lands elsewhere. A negative one costs when it lands there. */
  readonly leanings: readonly Pull[];
}

/** Put every node into a part so that the parts form no cycle. The pins alone must force none. */
export interface Problem {
  readonly parts: number;
  readonly nodes: readonly Node[];
  readonly links: readonly Link[];
  /** Nodes that must share a part. */
  readonly ties: readonly (readonly number[])[];
  /** Pairs that cost their weight when they share a part. */
  readonly repulsions: readonly Link[];
}

export interface Solution {
  readonly partOf: Int32Array;
  readonly cost: number;
  /** No solution that gives up as few anchors costs less. */
  readonly lowerBound: number;
  /** Proven: no solution gives up fewer anchors, or as few at a lower cost. */
  readonly optimal: boolean;
}

/** An undecided node, with its decided neighbours folded in. In `part` it costs `base - gains.get(part)`. */
export interface PieceNode {
  readonly base: number;
  readonly gains: ReadonlyMap<number, number>;
  /** The parts of the decided nodes that it reads, and of those that read it. */
  readonly reads: readonly number[];
  readonly readBy: readonly number[];
}

/** Limits on the total size of every part. */
export interface Balance {
  readonly sizes: readonly number[];
  readonly least: number;
  readonly most: number;
}

/** A problem in which the order of the parts is given, wholly or in part. Links point to earlier nodes. */
export interface Piece {
  /** The parts worth trying, in a sequence that agrees with `precedes`. */
  readonly parts: readonly number[];
  /** Whether `first` is known to come before `second`, and so may not read it. */
  precedes(first: number, second: number): boolean;
  readonly nodes: readonly PieceNode[];
  readonly links: readonly Link[];
  readonly repulsions: readonly Link[];
  readonly balance?: Balance | undefined;
}

/** What a method made of a piece. */
export interface Attempt {
  readonly partOf: Int32Array;
  readonly lowerBound: number;
  /** `partOf` is allowed and costs `lowerBound`. Otherwise it is only a suggestion. */
  readonly exact: boolean;
}

/** Steps of work left. Counting steps, never time, gives the same result on every machine. */
export interface Budget {
  left: number;
}
