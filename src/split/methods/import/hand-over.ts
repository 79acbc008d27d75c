/** Under OUT: the resources that `hand-over.sh` copies from state to state. Operators may edit it. */
export const HAND_OVER_LIST = 'migration/hand-over.txt';

/** The addresses in the list. They have no keys, so neither blanks nor `#` can be part of one. */
export function listedResources(text: string): string[] {
  return text.replace(/#.*/g, '').match(/\S+/g) ?? [];
}
