// What Terragrunt generates for the monolith, it generates for every new unit. So each root leaves those files out, and
// must hold all that they read.
import { unique } from '../../../../base/collections.js';
import type { TerragruntUnit } from '../../../../estate/terragrunt-unit.js';
import type { HclFile } from '../../../../terraform/hcl/ast.js';
import type { Code } from '../../../../terraform/references/code.js';
import { ALL } from '../../../../terraform/references/demand.js';
import type { Reference } from '../../../../terraform/references/references.js';
import type { Contents } from '../../../layout/contents.js';
import type { DividedCode } from '../../../model.js';

export interface GeneratedCode {
  /** The divided code, with each root holding what the generated files need. */
  readonly code: DividedCode;
  /** The generated files that declare or read a resource or a module. Each root gets its share as code. */
  readonly turnedIntoCode: ReadonlySet<string>;
}

function declaredIn({ root }: Code, file: HclFile): string[] {
  const { resources, calls, readers, variables, providers, outputs, locals } = root;
  return [resources, calls, readers, variables, providers, outputs, locals]
    .flatMap((declared) => [...declared.values()])
    .filter(({ parts }) => parts.some((part) => part.file === file))
    .map(({ address }) => address);
}

function holding(code: Code, contents: Contents, addresses: readonly string[]): Contents {
  const held = new Map(contents.held);
  const references: Reference[] = [...contents.references];
  const hold = (address: string): void => {
    if (held.get(address) === ALL || !(code.declarationOf(address) ?? code.root.locals.get(address))) return;
    held.set(address, ALL);
    for (const reference of code.referencesOf(address)) {
      references.push(reference);
      hold(reference.address);
    }
  };
  addresses.forEach(hold);
  return { ...contents, held, references: unique(references) };
}

export function withGeneratedCode(divided: DividedCode, units: readonly TerragruntUnit[]): GeneratedCode {
  const { code } = divided.survey;
  const files = code.root.files.filter(({ path }) => units.some(({ generated }) => generated.has(path)));
  const isTied = (address: string): boolean =>
    code.isUnit(address) || code.unitsReachedFrom(code.referencesOf(address)).size > 0;
  const tied = files.filter((file) => declaredIn(code, file).some(isTied));
  // The engine refuses a `-var` for a variable that a root does not declare.
  const passed = units.flatMap(({ rendered }) =>
    rendered.values.flatMap((one) => ('pair' in one ? `var.${one.pair.split('=', 1)[0]}` : [])),
  );
  const needed = [...files.filter((file) => !tied.includes(file)).flatMap((file) => declaredIn(code, file)), ...passed];
  const roots = divided.distribution.roots.map((contents) => holding(code, contents, needed));
  return {
    code: { ...divided, distribution: { ...divided.distribution, roots } },
    turnedIntoCode: new Set(tied.map(({ path }) => path)),
  };
}
