import { type Diagnostic, throwIfAny } from '../../base/diagnostic.js';
import { shellWord } from '../../base/quote.js';
import { didYouMean } from '../../base/suggest.js';
import { isKind } from '../../terraform/address/subject.js';
import { globMatcher } from '../../terraform/catalog/glob.js';

function missed(glob: string, units: readonly string[], root: string): Diagnostic {
  const holder = units.find((unit) => glob.startsWith(`${unit}.`) || glob.startsWith(`${unit}[`));
  const about = { code: 'move-matches-nothing', where: glob };
  if (holder)
    return {
      ...about,
      cause: `This is a part of ${holder}, and a block moves as a whole.`,
      remedy: `Move ${shellWord(holder)}.`,
    };
  const follows = isKind(glob, 'data', 'var', 'local', 'output', 'provider');
  return {
    ...about,
    cause: `No resource or module call of ${root} matches this.`,
    remedy: follows
      ? 'Name the resources that use it: it goes with them.'
      : `${didYouMean(glob, units)}Quote a pattern, so that the shell leaves its * alone.`,
  };
}

/** The units that the globs name. Each glob must name one. */
export function selectUnits(globs: readonly string[], units: readonly string[], root: string): string[] {
  throwIfAny(globs.filter((glob) => !units.some(globMatcher(glob))).map((glob) => missed(glob, units, root)));
  const matchers = globs.map(globMatcher);
  return units.filter((unit) => matchers.some((matches) => matches(unit)));
}

/** Reads each `--rename OLD=NEW`. */
export function parseRenames(pairs: readonly string[]): Map<string, string> {
  const parts = pairs.map((pair) => pair.split('=').map((part) => part.trim()));
  const remedy = 'Write it as --rename aws_iam_role.app=aws_iam_role.web.';
  throwIfAny(
    pairs.flatMap((pair, at) =>
      parts[at]?.length === 2
        ? []
        : { code: 'bad-usage', where: `--rename ${pair}`, cause: 'This is not of the form OLD=NEW.', remedy },
    ),
  );
  return new Map(parts.map(([from = '', to = '']) => [from, to]));
}
