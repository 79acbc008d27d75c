import { readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { EngineKind } from '../terraform/config/engine.js';
import { isCodeFile, LOCK_FILE } from '../terraform/config/files.js';
import type { Block, HclFile } from '../terraform/hcl/ast.js';
import { applyEdits } from '../terraform/hcl/edit.js';
import { textOf } from '../terraform/hcl/position.js';
import { objectOrEmpty } from '../terraform/state/values.js';
import { readCodeFiles } from './code-files.js';
import { ENGINE_OWNED, levelsClimbed, mirrorParents } from './engine/mirror.js';
import { linkTo } from './engine/scratch.js';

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
  const stub = mirrorParents(directory, scratch, levelsClimbed(files.map(({ text }) => text)));
  for (const { name, text } of files) writeFileSync(join(stub, name), text);
  for (const name of readdirSync(directory)) {
    const isLeftOut = isCodeFile(name) || ENGINE_OWNED.test(name) || name === LOCK_FILE;
    if (!isLeftOut) linkTo(resolve(directory, name), join(stub, name));
  }
  return stub;
}

/** What stays keeps its line, so that the engine's errors point into the real file. */
function keepInNative(file: HclFile, blocks: readonly string[], settings: readonly string[]): string {
  const unwanted = (kept: readonly string[], all: readonly Block[]): Block[] =>
    all.filter(({ type }) => !kept.includes(type));
  const inSettings = file.body.blocks
    .filter(({ type }) => type === 'terraform')
    .flatMap(({ body }) => [...body.attributes, ...unwanted(settings, body.blocks)]);
  const spans = [...unwanted([...blocks, 'terraform'], file.body.blocks), ...inSettings];
  return applyEdits(
    file.text,
    spans.map(({ start, end }) => ({ start, end, text: textOf(file, { start, end }).replace(/[^\n]+/g, '') })),
  );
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
