import type { Types } from './model.js';

/** How one provider's objects are imported. A type's own name wins over a pattern, and a longer pattern over a shorter. */
export interface ImportCatalog {
  readonly prefix: string;
  /**
   * By the form of the import id:
   * - `{a.0.b}` is an attribute, and `{a|b}` the first of them that is set.
   * - `{a+b}` is every value of them, parted by the character before the brace. A true flag gives its name.
   * - `{a:last}` is the last segment of a path, and `{a:before:b}` what comes before the value of `b`.
   * - `[…]` is left out unless all in it is set.
   */
  readonly ids: Readonly<Record<string, Types>>;
  /** For these types the provider imports only ids that fit the pattern, though it stores others. */
  readonly accepted?: readonly (readonly [Types, RegExp])[];
  /** These get another id than they have now, when a provider block sets this flag. */
  readonly upsetBy?: readonly (readonly [Types, string])[];
  /** These have no import, or one that cannot give the same object back. */
  readonly unimportable: Types;
  /**
   * Arguments that an import does not read back, so that the first plan would set them again. That happens to
   * `a` when it is set, to `a=1` unless it has that value, and to `a!` with any value, even its default. `a.b`
   * is an argument of any block `a`. Of two entries for one argument, the later holds.
   */
  readonly unread: readonly (readonly [Types, string])[];
  /** Likewise, but the first plan would replace the object in order to set them. */
  readonly replacedFor?: readonly (readonly [Types, string])[];
}
