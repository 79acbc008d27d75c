import { basename, resolve } from 'node:path';
import { required } from '../../../base/collections.js';
import type { OutputFile } from '../../../base/output-file.js';
import { renderTemplate } from '../../../base/templates.js';
import { lineEndOf } from '../../../base/text.js';
import type { CodeSurvey } from '../../../estate/graph/from-code.js';
import type { Placement } from '../../../placement/model.js';
import type { Configuration } from '../../../terraform/config/model.js';
import type { FileEdit } from '../../../terraform/hcl/edit.js';
import { formatHcl } from '../../../terraform/hcl/format.js';
import { ALL } from '../../../terraform/references/demand.js';
import { type CarriedFiles, carryFiles } from '../../layout/carry.js';
import { type Contents, type Distribution, distribute } from '../../layout/contents.js';
import { Names } from '../../layout/names.js';
import type { Rewiring } from '../../layout/rewire.js';
import { type Wire, wiresOf } from '../../layout/wires.js';
import { secretFilesIn } from '../../layout/written-files.js';
import { codeFiles, namesInRoot, shareOf } from '../../roots/code-files.js';
import { besideUsersFiles } from '../../roots/generated-files.js';
import { callNames } from './addresses.js';
import { betweenModules, type Signal, signalsOf } from './interface.js';

/** No component can have this name. */
export const PARENT = 'the root';

export interface NestRequest {
  readonly config: Configuration;
  readonly survey: CodeSurvey;
  readonly placement: Placement;
  /** The monolith's directory and OUT, both absolute. */
  readonly directory: string;
  readonly out: string;
}

/** What the root and its child modules have in common. */
export interface Family extends NestRequest {
  readonly distribution: Distribution;
  readonly parent: Contents;
  /** The directory under OUT that holds the children. */
  readonly home: string;
  readonly wires: readonly Wire[];
  /** By wire name. */
  readonly types: ReadonlyMap<string, string>;
  /** By unit. */
  readonly signals: ReadonlyMap<string, Signal>;
  readonly carried: CarriedFiles;
  /** `module.network`, for a component. */
  callOf(component: string): string;
  /** One member's share of the user's files, edited, with our own beside them. */
  filesOf(member: Contents, edits: readonly FileEdit[], generated: readonly OutputFile[]): OutputFile[];
}

export function everyProvider(): boolean {
  return true;
}

export function generatedFile(path: string, view: object): OutputFile {
  return { path, text: formatHcl(renderTemplate(`split/methods/moved/${path}`, view)).replace(/^\n+/, '') };
}

export function wireLocals({ locals }: Rewiring): OutputFile[] {
  return locals.length > 0 ? [generatedFile('wires.tf', { hidden: locals })] : [];
}

/** Files stay beside the root, whichever child reads them. */
function carryAll(
  { config, survey, directory, out }: NestRequest,
  { roots }: Distribution,
  home: string,
): CarriedFiles {
  const site = {
    tree: config.tree,
    directory,
    out,
    childDirectory: resolve(out, home, 'child'),
    reserved: ['migration', home],
    secretFiles: secretFilesIn(survey.holdings),
  };
  const held = new Map(roots.flatMap((member) => Array.from(member.held.keys(), (address) => [address, ALL] as const)));
  return carryFiles(survey, config, site, {
    name: basename(out),
    held,
    blocks: roots.flatMap(({ blocks }) => blocks),
    references: [],
  });
}

export function familyOf(request: NestRequest): Family {
  const {
    config: { root, tree },
    survey,
    placement,
  } = request;
  const distribution = distribute(survey, placement, PARENT);
  const parent = required(distribution.roots.at(-1), 'parent');
  const calls = callNames(root, survey.holdings, placement.components);
  const { wires, types, names } = betweenModules(root, wiresOf(survey.code, distribution));
  const home = new Names(tree.list('.')).claim('components');
  const carried = carryAll(request, distribution, home);
  const fileNames = namesInRoot(root.files);
  const shares = distribution.roots.map((member) =>
    shareOf(survey.code, member, member === parent ? everyProvider : undefined),
  );
  return {
    ...request,
    ...{ distribution, parent, home, wires, types, carried },
    signals: signalsOf(distribution, PARENT, names),
    callOf: (component) => `module.${calls.get(component)}`,
    filesOf(member, edits, generated): OutputFile[] {
      const share = required(shares[distribution.roots.indexOf(member)], 'share');
      // Of two edits to one span the first wins, and a `path.module` that points back at the monolith must stay so.
      const users = codeFiles(fileNames, shares, share, [...carried.edits, ...edits]);
      return [...users, ...besideUsersFiles(generated, users, lineEndOf(root.files[0]?.text ?? ''))];
    },
  };
}
