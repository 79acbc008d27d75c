const HCL_ESCAPES: Readonly<Record<string, string>> = {
  '"': '\\"',
  '\\': '\\\\',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
};

/** A quoted HCL string that means exactly `text`, spelt as the engine spells an instance key. */
export function hclString(text: string): string {
  if (/^[\w ./:-]*$/.test(text)) return `"${text}"`;
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const numeric =
      code > 0xffff ? `\\U${code.toString(16).padStart(8, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`;
    return HCL_ESCAPES[character] ?? numeric;
  });
  return `"${escaped.replace(/([$%])\{/g, '$1$1{')}"`;
}

/** One shell word that means exactly `text`. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** `12,345` or `1.25`. Whole numbers avoid `toLocaleString`, which is slow to start and slow to call. */
export function withCommas(amount: number): string {
  return Number.isSafeInteger(amount)
    ? String(amount).replace(/\B(?=(\d{3})+$)/g, ',')
    : amount.toLocaleString('en-US', { maximumFractionDigits: 2 });
}

/** `1 root`, `2 roots`. */
export function counted(amount: number, singular: string, plural: string = `${singular}s`): string {
  return `${withCommas(amount)} ${amount === 1 ? singular : plural}`;
}

/** `a, b and c`, or `a, b and 7 more` past the limit. It never hides a single name, which would save nothing. */
export function listed(names: readonly string[], limit: number = Number.POSITIVE_INFINITY): string {
  const all =
    names.length > limit + 1 ? [...names.slice(0, limit), counted(names.length - limit, 'more', 'more')] : names;
  return all.length < 2 ? all.join('') : `${all.slice(0, -1).join(', ')} and ${all.at(-1)}`;
}

/** A limit for `listed`. */
export const NAMES_IN_A_SENTENCE = 6;
