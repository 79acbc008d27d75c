import type { OutputFile } from '../../../base/output-file.js';
import { renderTemplate } from '../../../base/templates.js';
import { lineEndOf, withLineEnds } from '../../../base/text.js';
import { nameOf } from '../../../terraform/address/subject.js';
import { argumentOf } from '../../../terraform/config/merge.js';
import type { Module } from '../../../terraform/config/model.js';
import { applyEdits, type Edit } from '../../../terraform/hcl/edit.js';
import { formatHcl } from '../../../terraform/hcl/format.js';
import { EXPORTS_FILE } from '../../../terraform/state/wire-parameter.js';
import { consumersOf } from '../../layout/wires.js';
import { type Parameter, providerOf } from './parameters.js';
import { PREFIX_LOCAL, type Prefix } from './prefix.js';

/** The file that publishes the parameters from the monolith. What the monolith's own copy has besides, it keeps. */
export function exportsFile(root: Module, parameters: readonly Parameter[], prefix: Prefix): OutputFile {
  const earlier = root.files.find(({ path }) => path === EXPORTS_FILE);
  const local = root.locals.get(PREFIX_LOCAL)?.parts.at(-1);
  const replacements = [
    { written: local, text: prefix.code },
    ...parameters.flatMap(({ declared, isCurrent, value, type }) =>
      declared && !isCurrent
        ? [
            { written: argumentOf(declared, 'value'), text: value },
            { written: argumentOf(declared, 'type'), text: `"${type}"` },
          ]
        : [],
    ),
  ];
  const edits = replacements.flatMap(({ written, text }): Edit[] =>
    written && written.file === earlier
      ? [{ start: written.attribute.value.start, end: written.attribute.value.end, text }]
      : [],
  );
  const added = renderTemplate('split/wirings/ssm/statesplit-exports.tf', {
    prefix: local ? undefined : { name: nameOf(PREFIX_LOCAL), code: prefix.code },
    provider: providerOf(root).argument,
    parameters: parameters
      .filter(({ declared }) => !declared)
      .map((parameter) => ({
        ...parameter,
        readers: consumersOf(parameter.wire).join(', '),
      })),
  });
  const kept = earlier ? applyEdits(earlier.text, edits).replace(/(?<!\n)$/, '\n') : '';
  const text = kept + withLineEnds(formatHcl(added), lineEndOf((earlier ?? root.files[0])?.text ?? ''));
  return { path: EXPORTS_FILE, text, origin: earlier?.path };
}
