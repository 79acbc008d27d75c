import { groupBy } from '../../../base/collections.js';
import { subjectOf } from '../../../terraform/address/subject.js';
import { argumentOf, literalArgument } from '../../../terraform/config/merge.js';
import type { Declaration, Module } from '../../../terraform/config/model.js';
import { textOf } from '../../../terraform/hcl/position.js';
import { sourceOf } from '../../../terraform/references/providers.js';
import { WIRE_PARAMETER } from '../../../terraform/state/wire-parameter.js';
import { identifierFrom, Names } from '../../layout/names.js';
import type { Wire } from '../../layout/wires.js';
import { asNamePart, PREFIX_LOCAL } from './prefix.js';

const AWS = 'hashicorp/aws';

/** The entry that carries one wire. */
export interface Parameter {
  readonly wire: Wire;
  /** The name of the resource that publishes it, and of the data source that reads it. */
  readonly label: string;
  readonly address: string;
  /** What follows the prefix in its name. */
  readonly path: string;
  /** The code of each of these arguments. */
  readonly name: string;
  readonly value: string;
  readonly type: 'String' | 'SecureString';
  readonly json: boolean;
  /** The monolith's block, if it has one. */
  readonly declared: Declaration | undefined;
  /** That block publishes this very value. */
  readonly isCurrent: boolean;
}

/** An id or an ARN is never empty and holds no braces, so it is published as it is, for any tool to read. */
function isPlainText({ code, subject, shape }: Wire): boolean {
  return code === subject && !shape.nullable && /^aws_\w+\.[^.]+\.(id|arn)$/.test(subject);
}

/** JSON is never empty, as the service requires. It also refuses `{{`, which JSON can spell another way. */
function encoded(code: string): string {
  return `replace(jsonencode(${code}), "{{", "{\\\\u007b")`;
}

export function codeOfArgument(declaration: Declaration | undefined, name: string): string | undefined {
  const found = declaration && argumentOf(declaration, name);
  if (!found) return undefined;
  return textOf(found.file, found.attribute.value);
}

export function parametersOf(root: Module, wires: readonly Wire[]): Parameter[] {
  const paths = new Names([]);
  const byOutput = groupBy(wires, ({ output }) => output);
  const squeezed = (code: string | undefined): string | undefined => code?.replace(/\s+/g, '');
  return wires.map((wire) => {
    const isShared = (byOutput.get(wire.output)?.length ?? 0) > 1;
    const stem = isShared ? identifierFrom(`${wire.output}_for_${wire.uses[0]?.consumer}`) : wire.output;
    const label = WIRE_PARAMETER.prefix + stem;
    const address = `${WIRE_PARAMETER.type}.${label}`;
    const declared = root.resources.get(address);
    const path = paths.claim(`/${asNamePart(wire.producer)}/${asNamePart(stem)}`);
    const json = !isPlainText(wire);
    const value = json ? encoded(wire.code) : wire.code;
    const type = wire.sensitive ? 'SecureString' : 'String';
    const declaredType = declared && literalArgument(declared, 'type');
    const isCurrent =
      squeezed(codeOfArgument(declared, 'value')) === squeezed(value) &&
      (declaredType === type || declaredType === 'SecureString');
    // An entry that is already published keeps its name, even when its root has since got another.
    const name = codeOfArgument(declared, 'name') ?? `"\${${PREFIX_LOCAL}}${path}"`;
    return { wire, label, address, path, name, value, type, json, declared, isCurrent };
  });
}

/** The provider configuration that every root uses for the parameters: the default one, or else the first alias. */
export function providerOf(root: Module): { address: string; argument: string | undefined } {
  const isAws = (name: string): boolean => sourceOf(root, name) === AWS;
  const blocks = [...root.providers.keys()].filter((address) => isAws(subjectOf(address).name));
  const address =
    blocks.find((one) => subjectOf(one).alias === undefined) ??
    blocks[0] ??
    `provider.${[...root.providerSources.keys()].find(isAws) ?? 'aws'}`;
  const { name, alias } = subjectOf(address);
  return { address, argument: alias ? `${name}.${alias}` : name === 'aws' ? undefined : name };
}
