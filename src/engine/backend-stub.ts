import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { HclFile } from '../hcl/ast.js';
import { parseHcl } from '../hcl/parse.js';
import { textOf } from '../hcl/position.js';
import { objectOrEmpty } from '../state/values.js';
import { decodeText } from '../util/text.js';
import type { EngineKind } from './model.js';
import { linkTo } from './scratch.js';

const CODE = /^[^.#].*\.(tf|tofu)(\.json)?$/s;
/** The engine writes to these, or would offer to migrate them into the backend. */
const ENGINE_OWNED = /^\.terraform(\.lock\.hcl)?$|^terraform\.tfstate/;
const VERSION_FILES = ['.terraform-version', '.opentofu-version', '.tool-versions', 'mise.toml', '.mise.toml'];

/** The configuration files that an engine of this kind reads in a directory. */
export function readCodeFiles(directory: string, kind: EngineKind): HclFile[] {
  const names = readdirSync(directory).filter(
    (name) => CODE.test(name) && (kind === 'tofu' || !/\.tofu(\.json)?$/.test(name)),
  );
  return names
    .filter((name) => statSync(join(directory, name), { throwIfNoEntry: false })?.isFile())
    .map((name) => parseHcl(name, decodeText(readFileSync(join(directory, name)), name)));
}

/**
 * Builds, under `scratch`, a root with only what the engine needs to reach the state: it has no module
 * or provider to install, and running `init` in it cannot touch the real root. Returns its path.
 */
export function writeBackendStub(directory: string, scratch: string, kind: EngineKind, withBackend: boolean): string {
  // OpenTofu lets these settings read variables and locals.
  const blocks = kind === 'tofu' ? ['variable', 'locals'] : [];
  const settings = [...(withBackend ? ['backend', 'cloud'] : []), 'encryption'];
  const files = readCodeFiles(directory, kind).map((file) => ({
    name: file.path,
    text: file.syntax === 'json' ? keepInJson(file, blocks, settings) : keepInNative(file, blocks, settings),
  }));
  const climbs = files.flatMap(({ text }) => text.match(/(\.\.\/)+/g) ?? []);
  const levels = climbs.reduce((most, climb) => Math.max(most, climb.length / '../'.length), 0);
  const real = realpathSync(directory);
  const stub = mirror(real, scratch, levels);
  for (const { name, text } of files) writeFileSync(join(stub, name), text);
  for (const name of VERSION_FILES) {
    const nearest = ancestry(real).find((ancestor) => existsSync(join(ancestor, name)));
    if (nearest && !existsSync(join(stub, name))) linkTo(join(nearest, name), join(stub, name));
  }
  return stub;
}

function ancestry(directory: string): string[] {
  return dirname(directory) === directory ? [directory] : [directory, ...ancestry(dirname(directory))];
}

/** Links to all else in the directory and `levels` parents, so that a relative path to a key file still works. */
function mirror(directory: string, scratch: string, levels: number): string {
  const chain = ancestry(directory)
    .slice(0, levels + 1)
    .reverse();
  let copy = scratch;
  chain.forEach((original, index) => {
    copy = join(copy, basename(original) || 'root');
    mkdirSync(copy);
    const next = chain[index + 1];
    for (const name of readdirSync(original)) {
      const leftOut = next === undefined ? CODE.test(name) || ENGINE_OWNED.test(name) : name === basename(next);
      if (!leftOut) linkTo(join(original, name), join(copy, name));
    }
  });
  return copy;
}

function keepInNative(file: HclFile, blocks: readonly string[], settings: readonly string[]): string {
  const kept = file.body.blocks.flatMap((block) => {
    if (block.type !== 'terraform') return blocks.includes(block.type) ? [textOf(file, block)] : [];
    const inner = block.body.blocks.filter(({ type }) => settings.includes(type));
    return inner.map((setting) => `terraform {\n${textOf(file, setting)}\n}`);
  });
  return `${kept.join('\n')}\n`;
}

function keepInJson(file: HclFile, blocks: readonly string[], settings: readonly string[]): string {
  const pick = (body: unknown, keys: readonly string[]): object =>
    Object.fromEntries(Object.entries(objectOrEmpty(body)).filter(([key]) => keys.includes(key)));
  const bodies = [JSON.parse(file.text)].flat().map((body: unknown) => ({
    ...pick(body, blocks),
    terraform: [objectOrEmpty(body).terraform].flat().map((inner) => pick(inner, settings)),
  }));
  return JSON.stringify(bodies);
}
