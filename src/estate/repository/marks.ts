// What statesplit leaves in a root's code, and knows again later.
import { literalArgument } from '../../terraform/config/merge.js';
import type { Declaration } from '../../terraform/config/model.js';
import type { HclFile, Span } from '../../terraform/hcl/ast.js';
import { textOf } from '../../terraform/hcl/position.js';
import type { RootCode } from './model.js';

/** All that is left in a root whose every unit has moved, beside its backend. */
export const RETIRED_FILE = 'statesplit-retired.tf';

export function isRetired({ config }: RootCode): boolean {
  return config?.root.files.some(({ path }) => path === RETIRED_FILE) ?? false;
}

export const readBy = (readers: readonly string[]): string => `Read by ${readers.join(', ')}.`;

/** An output that exists only for other roots. Any other may be read by people or pipelines as well. */
export function isExport(output: Declaration): boolean {
  return /^exports(_\d+)?\.tf$/.test(output.parts[0].file.path) || isGenerated(output);
}

/** An export that statesplit wrote, and so may remove. */
export function isGenerated(output: Declaration): boolean {
  return /^(Read by .+|The plain value, absent while it is null)\.$/.test(
    String(literalArgument(output, 'description')),
  );
}

/** The name of the output that carries this one's value to other roots, where that value can turn null. */
export const wrapperOf = (name: string): string => `${name}_or_null`;

/** The comment that stands where `depends_on` named blocks of other roots. */
export interface OrderNote extends Span {
  /** Directories, from the one that holds this root. */
  readonly roots: readonly string[];
  readonly targets: readonly string[];
}

export function orderNote({ roots, targets }: Pick<OrderNote, 'roots' | 'targets'>): string {
  return `# Apply ${roots.join(' and ')} first: this depends on ${targets.join(', ')}.`;
}

export function orderNotesIn(file: HclFile): OrderNote[] {
  return file.comments.flatMap(({ start, end }) => {
    const [note, roots, targets] =
      /^# Apply (.+) first: this depends on (.+)\./.exec(textOf(file, { start, end })) ?? [];
    if (!note || !roots || !targets) return [];
    return { start, end: start + note.length, roots: roots.split(' and '), targets: targets.split(', ') };
  });
}
