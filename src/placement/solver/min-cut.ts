import { at } from '../../base/collections.js';

/** A flow network whose least cut is found by Dinic's algorithm. */
export class Network {
  readonly source: number;
  readonly sink: number;
  /** Arcs come in pairs: `arc ^ 1` is the way back. */
  private readonly heads: number[] = [];
  private readonly room: number[] = [];
  private readonly nextArc: number[] = [];
  private readonly firstArc: Int32Array;

  constructor(nodes: number) {
    this.source = nodes;
    this.sink = nodes + 1;
    this.firstArc = new Int32Array(nodes + 2).fill(-1);
  }

  /** Cutting between the two costs `forward` when `from` is on the source's side, and `backward` when `to` is. */
  join(from: number, to: number, forward: number, backward: number): void {
    this.addArc(from, to, forward);
    this.addArc(to, from, backward);
  }

  /** Tells the nodes on the sink's side of a least cut. Of equal cuts it is the one with the fewest such nodes. */
  sinkSide(): (node: number) => boolean {
    for (;;) {
      const distance = this.distancesToSink();
      if (distance[this.source] === -1) return (node): boolean => distance[node] !== -1;
      this.saturate(distance);
    }
  }

  private addArc(from: number, to: number, room: number): void {
    this.nextArc.push(at(this.firstArc, from));
    this.firstArc[from] = this.heads.push(to) - 1;
    this.room.push(room);
  }

  private distancesToSink(): Int32Array {
    const { heads, room, nextArc, firstArc } = this;
    const distance = new Int32Array(firstArc.length).fill(-1);
    distance[this.sink] = 0;
    const queue = [this.sink];
    for (const node of queue) {
      for (let arc = firstArc[node] as number; arc !== -1; arc = nextArc[arc] as number) {
        const other = heads[arc] as number;
        if (distance[other] !== -1 || room[arc ^ 1] === 0) continue;
        distance[other] = (distance[node] as number) + 1;
        queue.push(other);
      }
    }
    return distance;
  }

  /** Fills every shortest path. */
  private saturate(distance: Int32Array): void {
    const { heads, room, nextArc } = this;
    const cursor = this.firstArc.slice();
    const path: number[] = [];
    for (
      let node = this.source;
      ;
      node = path.length > 0 ? (heads[path[path.length - 1] as number] as number) : this.source
    ) {
      if (node === this.sink) {
        const flow = path.reduce((least, arc) => Math.min(least, room[arc] as number), Infinity);
        for (const arc of path) {
          room[arc] = (room[arc] as number) - flow;
          room[arc ^ 1] = (room[arc ^ 1] as number) + flow;
        }
        path.length = path.findIndex((arc) => room[arc] === 0);
        continue;
      }
      let arc = cursor[node] as number;
      const nearer = (distance[node] as number) - 1;
      while (arc !== -1 && (room[arc] === 0 || distance[heads[arc] as number] !== nearer)) arc = nextArc[arc] as number;
      cursor[node] = arc;
      if (arc !== -1) path.push(arc);
      else if (path.pop() === undefined) return;
      else distance[node] = -1;
    }
  }
}
