import type { Configuration } from '../config/model.js';
import type { Notice } from '../diagnostics/notice.js';
import { fieldsOf } from '../flow/trace.js';
import type { CodeSurvey } from '../graph/from-code.js';
import { attributeRead } from '../graph/from-code-edges.js';
import type { FileEdit } from '../hcl/edit.js';
import { whereIs } from '../hcl/position.js';
import { pathBetween } from '../util/paths.js';
import { Carrier, type Site } from './carrier.js';
import { carryModule } from './carry-modules.js';
import { carryPaths } from './carry-paths.js';
import type { Contents } from './contents.js';
import { emptyScan, type PathScan, scanBlock, scanExpression } from './path-uses.js';
import { filesWrittenBy } from './written-files.js';

export interface CarriedFiles {
  readonly edits: readonly FileEdit[];
  /** Relative to the root, and to the monolith. */
  readonly copies: readonly string[];
  readonly secretFiles: readonly string[];
  readonly notices: readonly Notice[];
}

/** Version managers read these from the directory that the engine runs in. */
const VERSION_FILES: readonly string[] = ['.terraform-version', '.opentofu-version', '.tool-versions', '.tfswitchrc'];

function scanContents({ code }: CodeSurvey, config: Configuration, { held, blocks }: Contents): PathScan {
  const scan = emptyScan();
  const scope = { module: code.root, resolve: code.resolve };
  for (const [address, demand] of held) {
    for (const { file, block } of code.declarationOf(address)?.parts ?? []) scanBlock(scan, scope, file, block);
    const local = code.root.locals.get(address)?.parts.at(-1);
    if (!local) continue;
    const site = { scope, file: local.file, argument: local.attribute.name, transient: false };
    for (const { value } of fieldsOf(local.attribute.value, demand).kept) scanExpression(scan, value, site);
  }
  for (const { file, block } of blocks) scanBlock(scan, scope, file, block);
  for (const { file } of config.valueFiles) {
    for (const { name, value } of file.body.attributes) {
      if (held.has(`var.${name}`)) scanExpression(scan, value, { scope, file, argument: name, transient: false });
    }
  }
  return scan;
}

/** A path that comes over a wire is relative to the reader, which so needs the file as well. */
function carryFilesOfOthers({ holdings }: CodeSurvey, carrier: Carrier, { held, references }: Contents): void {
  for (const reference of references) {
    const { address, file, span, kind } = reference;
    if (kind !== 'value' || held.has(address) || !/file|path/.test(attributeRead(reference) ?? 'path')) continue;
    for (const { path } of filesWrittenBy(holdings.get(address) ?? [])) {
      carrier.carry(path, whereIs(file, span));
      const message = `${path} is written by ${address} in another root. This root has a copy, which no apply updates.`;
      carrier.warn(whereIs(file, span), message, `Read the content from ${address} instead, or pin the two together.`);
    }
  }
}

/** The files and local modules that a root needs, and the edits that keep its paths right. */
export function carryFiles(survey: CodeSurvey, config: Configuration, site: Site, contents: Contents): CarriedFiles {
  const carrier = new Carrier(site, contents.name);
  const addresses = [...contents.held.keys()];
  const calls = addresses.flatMap((address) => survey.code.root.calls.get(address) ?? []);
  const edits = [
    ...calls.flatMap((call) => carryModule(site, carrier, call)),
    ...carryPaths(
      site.tree,
      carrier,
      scanContents(survey, config, contents),
      pathBetween(carrier.root, site.directory),
    ),
  ];
  for (const address of addresses) {
    for (const { path } of filesWrittenBy(survey.holdings.get(address) ?? [])) carrier.carry(path, address);
  }
  carryFilesOfOthers(survey, carrier, contents);
  const copies = [...carrier.copies, ...VERSION_FILES.filter((name) => site.tree.kind(name) === 'file')];
  return { edits, copies, secretFiles: [...carrier.secretFiles], notices: carrier.notices };
}
