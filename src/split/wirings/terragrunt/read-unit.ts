import type { Expression, HclFile } from '../../../terraform/hcl/ast.js';
import { attributeOf, blocksOf, literalOf, segmentsOf, unwrap } from '../../../terraform/hcl/query.js';
import type { WireInput } from '../../roots/connections.js';

export const UNIT_FILE = 'terragrunt.hcl';

function encodedBy(value: Expression): Expression | undefined {
  return value.kind === 'call' && value.name === 'jsonencode' ? value.args[0] : undefined;
}

/** The inputs of a terragrunt.hcl that come straight from a sibling's output, as `generate` writes them. */
export function inputsOfUnit({ body }: HclFile): WireInput[] {
  const components = new Map(
    blocksOf(body, 'dependency').map(({ labels, body: inner }) => [
      labels[0],
      /^\.\.\/([^/]+)\/?$/.exec(String(literalOf(inner, 'config_path')))?.[1],
    ]),
  );
  const inputs = attributeOf(body, 'inputs')?.value;
  return (inputs?.kind === 'object' ? inputs.entries : []).flatMap(({ key, value }) => {
    const encoded = encodedBy(unwrap(value));
    const [root, label, outputs, output, more] = segmentsOf(encoded ?? value).map(({ name }) => name);
    const component = root === 'dependency' && outputs === 'outputs' && !more ? components.get(label) : undefined;
    if (!component || !output || key.kind !== 'literal') return [];
    return [{ variable: String(key.value), component, output, json: encoded !== undefined }];
  });
}
