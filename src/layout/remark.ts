import { hasMarks, isSequence, type Shape } from '../flow/shape.js';
import { printObject, printStep } from '../hcl/print.js';

function remarkParts(code: string, shape: Shape, depth: number): string {
  const sequence = isSequence(shape);
  const everyElement = shape.each && hasMarks(shape.each) ? shape.each : undefined;
  const listed = [...shape.keys].filter(([, inner]) => everyElement || hasMarks(inner));
  const replaced = printObject(
    listed.map(([key, inner]) => [key, remark(code + printStep(sequence ? Number(key) : key), inner, depth + 1)]),
  );
  if (!sequence && !everyElement) return `merge(${code}, ${replaced})`;
  const [key, item] = depth === 0 ? ['key', 'item'] : [`key${depth}`, `item${depth}`];
  const general = everyElement ? remark(item, everyElement, depth + 1) : item;
  // A conditional would put the marks of both its results on either, and `try` does not.
  const element = listed.length > 0 ? `try(${replaced}[${key}], ${general})` : general;
  if (!sequence) return `{ for ${key}, ${item} in ${code} : ${key} => ${element} }`;
  return `[for ${listed.length > 0 ? `${key}, ` : ''}${item} in ${code} : ${element}]`;
}

/**
 * Puts back the marks that remote state drops. They must lie exactly where they lay: the engine plans an
 * update for a mark that is lost, gained or made coarser.
 */
export function remark(code: string, shape: Shape, depth: number = 0): string {
  // A marked value keeps the marks of its parts as well.
  if (shape.marked) return `sensitive(${remark(code, { ...shape, marked: false }, depth)})`;
  if (!hasMarks(shape)) return code;
  const rebuilt = remarkParts(code, shape, depth);
  const typed = shape.container === 'list' || shape.container === 'map' ? `to${shape.container}(${rebuilt})` : rebuilt;
  return shape.nullable ? `try(${typed}, ${code})` : typed;
}
