import { getOrCreate } from '../../base/collections.js';
import { StatesplitError } from '../../base/diagnostic.js';
import { lineEndOf } from '../../base/text.js';
import type { HclFile, Span } from '../../terraform/hcl/ast.js';
import { type FileEdit, replaceCode } from '../../terraform/hcl/edit.js';
import { indentAt, textOf, whereIs } from '../../terraform/hcl/position.js';
import { commentsIn } from '../../terraform/hcl/remove.js';
import type { Code } from '../../terraform/references/code.js';
import { isHiddenAt } from '../../terraform/references/references.js';
import { exposes, hasMarks, partsOf } from '../../terraform/references/shape.js';
import { mergeReads, type Read } from './keyed-wires.js';
import { Names, namesUnder } from './names.js';
import { restoreSensitivity } from './restore-sensitivity.js';
import type { Wire } from './wires.js';

export interface Rewrite {
  readonly where: string;
  readonly before: string;
  readonly after: string;
}

/** A name for a wire whose parts need their marks back, or that is read where a loop's variable hides the way to it. */
export interface WireLocal {
  readonly name: string;
  readonly code: string;
  readonly restoresMarks: boolean;
  /** It joins the instances of a block that is parted by key. */
  readonly merges?: boolean | undefined;
}

/** How one root reads its wires. */
export interface Rewiring {
  readonly edits: readonly FileEdit[];
  readonly rewrites: readonly Rewrite[];
  readonly locals: readonly WireLocal[];
}

/** Inside brackets, a reference may run over several lines with comments between its parts. */
function commentsWithin(file: HclFile, span: Span): string {
  const texts = commentsIn(file, span).map((comment) => textOf(file, comment));
  if (texts.length === 0) return '';
  const indent = indentAt(file, span.start);
  return texts.map((text) => text + (text.startsWith('/*') ? ' ' : lineEndOf(file.text) + indent)).join('');
}

function unreachable(where: string, { subject, producer }: Wire): StatesplitError {
  return new StatesplitError({
    code: 'wire-hidden',
    where,
    cause: `${subject} comes from ${producer} through a local, which the loop variable named local hides here.`,
    remedy: 'Give that loop variable another name. This changes no plan.',
  });
}

/** `read` gives the expression for a wire's value in this root, and `readInPlace` one that goes through no local. */
export function rewire(
  code: Code,
  consumer: string,
  wires: readonly Wire[],
  read: (wire: Wire) => string,
  readInPlace: (wire: Wire) => string = read,
): Rewiring {
  const names = new Names(namesUnder('local.', code.root.locals.keys()));
  const locals = new Map<Wire, WireLocal>();
  const found: Read[] = [];
  for (const wire of wires) {
    const { shape } = wire;
    const local = (): WireLocal => ({
      name: names.claim(wire.output),
      code: restoreSensitivity(read(wire), shape).replaceAll('\n', '\n  '),
      restoresMarks: hasMarks(shape),
    });
    for (const use of wire.uses.filter((one) => one.consumer === consumer)) {
      const { reference, span, demand } = use;
      const received = isHiddenAt(reference, 'local.') ? readInPlace(wire) : read(wire);
      const isHidden = isHiddenAt(reference, received);
      const isMarked = exposes(shape, demand, hasMarks);
      // Putting the marks back on parts takes too much code to repeat at every use.
      const isLong = isMarked && partsOf(shape).some(hasMarks);
      const isNamed = (isHidden || isLong) && !isHiddenAt(reference, 'local.');
      if (isHidden && !isNamed) throw unreachable(whereIs(reference.file, span), wire);
      const after = isNamed
        ? `local.${getOrCreate(locals, wire, local).name}`
        : isMarked
          ? restoreSensitivity(received, shape, { depth: 0, oneLine: true })
          : received;
      found.push({ use, before: wire.subject, after });
    }
  }
  const { reads, merges } = mergeReads(found, names, ({ reference }) => !isHiddenAt(reference, 'local.'));
  return {
    edits: reads.map(
      ({
        use: {
          reference: { file },
          span,
        },
        after,
      }) => ({ file, edit: replaceCode(file, span, commentsWithin(file, span) + after) }),
    ),
    rewrites: reads.map(({ use, before, after }) => ({ where: whereIs(use.reference.file, use.span), before, after })),
    locals: [...locals.values(), ...merges.map((merge) => ({ ...merge, restoresMarks: false, merges: true }))],
  };
}
