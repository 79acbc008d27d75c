// Tells from the files alone which Terragrunt units a directory stands for.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { compareText, unique } from '../../base/collections.js';
import { StatesplitError } from '../../base/diagnostic.js';
import { pathBetween } from '../../base/paths.js';
import { decode } from '../../base/text.js';
import type { Rules } from '../../estate/rules/model.js';
import { UNIT_FILE } from '../../estate/terragrunt-unit.js';
import { isCodeFile } from '../../terraform/config/files.js';
import { diskTree } from '../source-tree.js';

export interface FoundUnit {
  /** Absent when the directory itself is the one unit. */
  readonly name: string | undefined;
  readonly directory: string;
}

/** Without one of these, a `terragrunt.hcl` beside code changes nothing that the engine sees. */
const SHAPES_THE_ROOT = /^\s*(include|source|inputs|remote_state|generate|extra_arguments)\b/m;
const NAMES_CODE = /^\s*(include|source)\b|\{\s*source\b/m;
const MOST_LEVELS = 6;
/** Terragrunt's other files that stand for units, each with the way forward. */
const OTHER_FORMS = new Map([
  [`${UNIT_FILE}.json`, `Write it as ${UNIT_FILE}. This changes no plan.`],
  [
    'terragrunt.stack.hcl',
    'Take the unit out of the stack, into a directory of its own, and keep its state where it is.',
  ],
]);

function textOfUnit(directory: string): string | undefined {
  const tree = diskTree(directory);
  return tree.kind(UNIT_FILE) === 'file' ? decode(tree.read(UNIT_FILE)).text : undefined;
}

function isOfSplit(directory: string, text: string): boolean {
  const source = /^\s*source\s*=\s*"([^"]*)"/m.exec(text)?.[1] ?? '.';
  return existsSync(resolve(directory, source, '../migration/migration.json'));
}

/** A root of `--wiring terragrunt` has its backend in its code, and needs no Terragrunt to be read. */
function isOnlyWired(directory: string, text: string): boolean {
  return (
    isOfSplit(directory, text) && /^terraform_binary/m.test(text) && !/^(include|remote_state|generate)\b/m.test(text)
  );
}

function unitsUnder(directory: string, levels: number = MOST_LEVELS): string[] {
  return readdirSync(directory, { withFileTypes: true })
    .filter((entry) => levels > 0 && entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
    .map(({ name }) => join(directory, name))
    .sort(compareText)
    .flatMap((child) => {
      const text = textOfUnit(child);
      if (text !== undefined && isOfSplit(child, text)) return [];
      const below = unitsUnder(child, levels - 1);
      return text !== undefined && (below.length === 0 || NAMES_CODE.test(text)) ? [child, ...below] : below;
    });
}

/** `dev/app` and `prod/app` are `dev` and `prod`. */
function named(directory: string, units: readonly string[]): FoundUnit[] {
  const paths = units.map((unit) => pathBetween(directory, unit).split('/'));
  const isCommon = (segment: string): boolean => paths.every((path) => path.includes(segment));
  const spell = (path: readonly string[]): string => path.join('-').replace(/^[^a-z\d]+|[^\w-]+/gi, '');
  const short = paths.map((path) => spell(path.filter((segment) => !isCommon(segment))));
  const names = unique(short).length === short.length && !short.includes('') ? short : paths.map(spell);
  return units.map((unit, at) => ({ name: names[at] ?? basename(unit), directory: unit }));
}

function listed(directory: string, { environments }: Rules): FoundUnit[] {
  if (environments.every(({ unit }) => unit === undefined)) return [];
  return environments.map(({ name, unit, where, varFiles, backendConfig, workspace }) => {
    const refuse = (cause: string, remedy: string): never => {
      throw new StatesplitError({ code: 'bad-unit', where, cause, remedy });
    };
    if (unit === undefined || varFiles.length + backendConfig.length > 0 || workspace !== undefined) {
      const cause = `Some environments are Terragrunt units, so ${name} must have a \`unit\` and nothing else.`;
      return refuse(cause, 'Terragrunt gives a unit its values, its backend and its workspace.');
    }
    const path = resolve(directory, unit);
    if (textOfUnit(path) !== undefined) return { name, directory: realpathSync(path) };
    return refuse(
      `The unit of ${name}, ${unit}, holds no ${UNIT_FILE}.`,
      'Give its path from the directory that you name.',
    );
  });
}

/** Those that the rules list, else the directory itself, else all that lie under it. None for a plain root module. */
export function findUnits(directory: string, rules: Rules): FoundUnit[] {
  const inRules = listed(directory, rules);
  if (inRules.length > 0) return inRules;
  const text = textOfUnit(directory);
  const names = diskTree(directory).list('.');
  const itself = [{ name: undefined, directory }];
  if (text !== undefined && /[\\/]\.terragrunt-cache[\\/]/.test(directory)) {
    throw new StatesplitError({
      code: 'terragrunt-cache',
      where: directory,
      cause: "This is a copy in Terragrunt's cache, where the unit's includes and inputs do not resolve.",
      remedy: `Name the unit itself: ${directory.replace(/[\\/]\.terragrunt-cache[\\/].*/s, '')}`,
    });
  }
  if (names.some(isCodeFile))
    return SHAPES_THE_ROOT.test(text ?? '') && !isOnlyWired(directory, text ?? '') ? itself : [];
  if (NAMES_CODE.test(text ?? '')) return itself;
  // Older layouts call the file that the units include `terragrunt.hcl` too.
  if (names.includes('terraform.tfstate')) return [];
  const below = unitsUnder(directory);
  const [form, remedy] = [...OTHER_FORMS].find(([name]) => names.includes(name)) ?? [];
  if (below.length > 0 || !form || !remedy) return named(directory, below);
  const cause = `The new units are made by editing a unit's own ${UNIT_FILE}, and there is none here.`;
  throw new StatesplitError({ code: 'unit-unsupported', where: join(directory, form), cause, remedy });
}
