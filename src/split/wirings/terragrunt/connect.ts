import { required } from '../../../base/collections.js';
import { renderTemplate } from '../../../base/templates.js';
import { factsOf } from '../../../estate/graph/holdings.js';
import { argumentOf } from '../../../terraform/config/merge.js';
import type { Module } from '../../../terraform/config/model.js';
import type { HclFile, Span } from '../../../terraform/hcl/ast.js';
import { parseHcl } from '../../../terraform/hcl/parse.js';
import { unwrap } from '../../../terraform/hcl/query.js';
import { Types } from '../../../terraform/types/infer.js';
import { structureOf, type Type } from '../../../terraform/types/type.js';
import { Names, namesUnder } from '../../layout/names.js';
import type { Wire } from '../../layout/wires.js';
import type { DividedCode } from '../../model.js';
import type { Connections, Reads, WireInput } from '../../roots/connections.js';
import { renderOutputs } from '../../roots/connections.js';
import { restoreType } from './restore.js';

interface TypedInput extends WireInput {
  readonly description: string;
  readonly sensitive: boolean;
  /** For a value that travels as JSON: the locals that give it back. The last is named as the variable is. */
  readonly locals: readonly { readonly name: string; readonly code: string }[];
}

function placeOf(file: HclFile, { start, end }: Span): string {
  return `${start}-${end} ${file.path}`;
}

function forEachPlaces({ resources, calls, readers }: Module): Set<string> {
  const found = [...resources.values(), ...calls.values(), ...readers.values()].flatMap(
    (declaration) => argumentOf(declaration, 'for_each') ?? [],
  );
  return new Set(found.map(({ file, attribute }) => placeOf(file, unwrap(attribute.value))));
}

function typeOfWire(wire: Wire, types: Types, forEaches: ReadonlySet<string>): Type {
  const [written] = parseHcl('wire.tf', `value = ${wire.code}\n`).body.attributes;
  const found = types.of(required(written, 'value').value);
  // A state shows lists and sets alike, but `for_each` takes no list.
  const isSet =
    found.kind === 'list' && wire.uses.some(({ reference, span }) => forEaches.has(placeOf(reference.file, span)));
  const type: Type = isSet ? { ...found, kind: 'set' } : found;
  return wire.shape.nullable ? structureOf('object', [['value', type]]) : type;
}

function decoding(variable: string, type: Type, names: Names): TypedInput['locals'] {
  const decoded = `jsondecode(var.${variable})`;
  const code = restoreType(decoded, type);
  if (code.indexOf(decoded) === code.lastIndexOf(decoded)) return [{ name: variable, code }];
  const name = names.claim(`${variable}_raw`);
  return [
    { name, code: decoded },
    { name: variable, code: restoreType(`local.${name}`, type) },
  ];
}

/**
 * Terragrunt hands inputs over in environment variables, and the engine parses any that is not declared a string as
 * HCL, where `%{` starts a directive. So each input is a string: the value itself, or its JSON.
 */
export function connectByInputs({ survey, wires }: DividedCode): Connections {
  const {
    code: { root },
    holdings,
  } = survey;
  const types = new Types(root, { certain: false, instancesOf: factsOf(holdings).instancesOf });
  const forEaches = forEachPlaces(root);
  const names = new Names([
    ...namesUnder('var.', root.variables.keys()),
    ...namesUnder('local.', root.locals.keys()),
    ...wires.map(({ output }) => output),
  ]);
  const inputs = new Map(
    wires.map((wire): [Wire, TypedInput] => {
      const { producer: component, output, subject, shape } = wire;
      const variable = names.claim(`${component}_${output}`.replace(/\W+/g, '_').replace(/^(?=\d)/, '_'));
      const type = typeOfWire(wire, types, forEaches);
      const json = type.kind !== 'string';
      const locals = json ? decoding(variable, type, names) : [];
      const description = `${subject} in ${component}${json ? ', as JSON' : ''}.`;
      return [wire, { variable, component, output, json, description, sensitive: shape.marked, locals }];
    }),
  );
  const inputOf = (wire: Wire): TypedInput => required(inputs.get(wire), wire.subject);
  return {
    publish: renderOutputs,
    read: (wire: Wire): string => `${inputOf(wire).json ? 'local' : 'var'}.${inputOf(wire).variable}`,
    declareReads(incoming: readonly Wire[]): Reads {
      const own = incoming.map(inputOf);
      const block = renderTemplate('split/wirings/terragrunt/inputs.tf', {
        inputs: own,
        locals: own.flatMap(({ locals }) => locals),
      });
      return { file: 'inputs', blocks: (): string[] => [block], remoteStates: [], inputs: own };
    },
  };
}
