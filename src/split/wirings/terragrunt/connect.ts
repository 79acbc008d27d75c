import { required } from '../../../base/collections.js';
import { renderTemplate } from '../../../base/templates.js';
import { Names, namesUnder } from '../../layout/names.js';
import { restoreType } from '../../layout/restore-type.js';
import type { Wire } from '../../layout/wires.js';
import type { DividedCode } from '../../model.js';
import { type Connections, outputRead, type Reads, renderOutputs, type WireInput } from '../../roots/connections.js';
import { type Decoded, decoding, nameInReader, wireTypes } from '../../roots/decode-json.js';

interface TypedInput extends WireInput {
  readonly description: string;
  readonly sensitive: boolean;
  /** For a value that travels as JSON: the locals that give it back. The last is named as the variable is. */
  readonly locals: readonly Decoded[];
}

/**
 * Terragrunt hands inputs over in environment variables, and the engine parses any that is not declared a string as
 * HCL, where `%{` starts a directive. So each input is a string: the value itself, or its JSON.
 */
export function connectByInputs({ survey, wires }: DividedCode): Connections {
  const { root } = survey.code;
  const typeOf = wireTypes(survey);
  const names = new Names([
    ...namesUnder('var.', root.variables.keys()),
    ...namesUnder('local.', root.locals.keys()),
    ...wires.map(({ output }) => output),
  ]);
  const inputs = new Map(
    wires.map((wire): [Wire, TypedInput] => {
      const { producer: component, subject, shape } = wire;
      const { output, step } = outputRead(wire);
      const variable = names.claim(nameInReader(wire));
      const type = typeOf(wire);
      const json = type.kind !== 'string' || shape.nullable;
      const locals = json ? decoding(variable, `jsondecode(var.${variable})${step}`, type, names) : [];
      const description = `${subject} in ${component}${json ? ', as JSON' : ''}.`;
      return [wire, { variable, component, output, json, description, sensitive: shape.marked, locals }];
    }),
  );
  const inputOf = (wire: Wire): TypedInput => required(inputs.get(wire), wire.subject);
  return {
    publish: renderOutputs,
    read: (wire: Wire): string => `${inputOf(wire).json ? 'local' : 'var'}.${inputOf(wire).variable}`,
    readInPlace(wire: Wire): string {
      const { json, variable } = inputOf(wire);
      if (!json) return `var.${variable}`;
      return restoreType(`jsondecode(var.${variable})${outputRead(wire).step}`, typeOf(wire));
    },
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
