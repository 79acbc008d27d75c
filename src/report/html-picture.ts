import type { SplitPlan } from '../plan/model.js';
import { layOut } from './layout.js';
import type { ComponentRow, Overview } from './overview.js';
import { pictureOf, READABLE } from './picture.js';
import { printable } from './printable.js';
import { pairLabel, pairTitle } from './ties.js';
import { percent } from './words.js';

/** The style sheet defines this many component colours. */
const HUES = 8;
const BOX = { height: 74, narrowest: 156, padding: 14, perCharacter: 9 };
const LONGEST_NAME = 26;
const MARGIN = 10;
/** The picture shrinks to the page this far, and scrolls beyond. */
const WIDEST_SHRUNK = 1700;

export function hueOf({ step }: ComponentRow): string {
  return `hue${(step - 1) % HUES}`;
}

/** What the template needs to draw the components as SVG. */
export async function drawingOf(plan: SplitPlan, { total }: Overview): Promise<object> {
  const picture = pictureOf(plan, READABLE);
  const names = picture.nodes.map(({ row }) => [...`${row.step}. ${printable(row.component.name)}`]);
  const longest = names.reduce((most, name) => Math.max(most, Math.min(name.length, LONGEST_NAME)), 0);
  const box = { width: Math.max(BOX.narrowest, 2 * BOX.padding + longest * BOX.perCharacter), height: BOX.height };
  const track = box.width - 2 * BOX.padding;
  const layout = await layOut(picture, box);
  const [width, height] = [layout.width + 2 * MARGIN, layout.height + 2 * MARGIN];
  return {
    width,
    height,
    viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`,
    scrolls: width > WIDEST_SHRUNK,
    omitted: picture.omitted,
    nodes: picture.nodes.map(({ row, caption }, index) => {
      const name = names[index] ?? [];
      return {
        ...layout.corners[index],
        ...box,
        index: row.step - 1,
        hue: hueOf(row),
        name: row.component.name,
        label: name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1).join('')}…` : name.join(''),
        caption: `${caption} · ${percent(row.size, total)}`,
        track,
        filled: Math.ceil((track * row.size) / Math.max(1, total)),
      };
    }),
    arrows: picture.arrows.map(({ pair }, index) => ({
      ...layout.curves[index],
      reader: pair.reader,
      producer: pair.producer,
      kind: pair.secret ? 'secret' : pair.orderOnly ? 'order' : 'plain',
      thickness: Math.min(4, 1 + Math.log2(pair.edges.length) / 2).toFixed(1),
      text: pairLabel(pair),
      title: pairTitle(pair),
    })),
  };
}
