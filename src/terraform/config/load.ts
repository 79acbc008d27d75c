import { posix } from 'node:path';
import { collecting, type Diagnostic, throwIfAny } from '../../base/diagnostic.js';
import type { HclFile } from '../hcl/ast.js';
import { literalValue, type Resolver } from '../hcl/literal.js';
import { whereIs } from '../hcl/position.js';
import type { EngineKind } from './engine.js';
import { codeFilesIn, readHcl } from './files.js';
import { type InstalledModule, installedModules } from './installed-modules.js';
import { argumentOf } from './merge.js';
import type { Configuration, Declaration, Module, ModuleCall, SourceTree } from './model.js';
import { type BareModule, indexModule } from './module.js';
import { type Assignment, loadValueFiles } from './value-files.js';
import { resolverFor, rootResolver } from './values.js';

export interface ConfigurationInputs {
  readonly tree: SourceTree;
  readonly engine: EngineKind;
  readonly assignments?: readonly Assignment[] | undefined;
  /** `TF_VAR_*`, by variable name. */
  readonly environment?: ReadonlyMap<string, string> | undefined;
}

interface Loader {
  readonly tree: SourceTree;
  readonly engine: EngineKind;
  readonly installed: ReadonlyMap<string, InstalledModule>;
  /** By directory. A module that is still being loaded is there as `undefined`. */
  readonly loaded: Map<string, Module | undefined>;
  readonly problems: Diagnostic[];
}

function readFiles({ tree, engine, problems }: Loader, directory: string): HclFile[] {
  return codeFilesIn(tree, directory, engine).flatMap((path) => collecting(problems, () => readHcl(tree, path)) ?? []);
}

function loadChild(loader: Loader, directory: string, callPath: string): Module {
  const cached = loader.loaded.get(directory);
  if (cached) return cached;
  loader.loaded.set(directory, undefined);
  const bare = indexModule(directory, readFiles(loader, directory), loader.problems);
  const defaults = resolverFor(
    bare,
    () => undefined,
    () => false,
  );
  const module = followCalls(loader, bare, defaults, `${callPath}.`);
  loader.loaded.set(directory, module);
  return module;
}

function followCall(
  loader: Loader,
  parent: BareModule,
  call: Declaration,
  resolve: Resolver,
  prefix: string,
): ModuleCall {
  const written = argumentOf(call, 'source');
  const value = written && literalValue(written.attribute.value, resolve);
  const source = typeof value === 'string' ? value : '';
  const local = /^\.\.?[/\\]/.test(source);
  const callPath = prefix + call.address.slice('module.'.length);
  const unread = (code: string, cause: string, remedy: string): ModuleCall => {
    loader.problems.push({ code, where: whereIs(call.parts[0].file, call.parts[0].block), cause, remedy });
    return { ...call, source, local, module: undefined };
  };
  if (!written) return unread('no-source', `${call.address} has no source.`, 'Add one.');
  if (!local) {
    // Someone else's code is only a hint to what the call holds, so its faults are not the user's.
    const directory = loader.installed.get(callPath)?.directory;
    const present = directory !== undefined && loader.tree.kind(directory) === 'directory';
    return {
      ...call,
      source,
      local,
      module: present ? loadChild({ ...loader, problems: [] }, directory, callPath) : undefined,
    };
  }
  const directory = posix.join(parent.directory, source.replaceAll('\\', '/')).replace(/\/$/, '');
  if (loader.tree.kind(directory) !== 'directory') {
    return unread(
      'no-module',
      `${call.address} points to ${directory}, which is not a directory.`,
      'Correct the source, or check out the missing directory.',
    );
  }
  if (loader.loaded.has(directory) && !loader.loaded.get(directory)) {
    return unread('module-loop', `${call.address} leads back to the module that calls it.`, 'Correct the source.');
  }
  return { ...call, source, local, module: loadChild(loader, directory, callPath) };
}

function followCalls(loader: Loader, bare: BareModule, resolve: Resolver, prefix: string): Module {
  const calls = Array.from(bare.calls.values(), (call) => followCall(loader, bare, call, resolve, prefix));
  return { ...bare, calls: new Map(calls.map((call) => [call.address, call])) };
}

/**
 * Reads a root module, its child modules and its variable values; `undefined` when the directory holds
 * no code. `rootFiles` stand in for the root's own files, after a refactoring has edited them.
 */
export function loadConfiguration(
  inputs: ConfigurationInputs,
  rootFiles?: readonly HclFile[],
): Configuration | undefined {
  const { tree, engine, assignments = [], environment = new Map() } = inputs;
  const problems: Diagnostic[] = [];
  const loader: Loader = {
    tree,
    engine,
    installed: installedModules(tree),
    loaded: new Map([['.', undefined]]),
    problems,
  };
  const files = rootFiles ?? readFiles(loader, '.');
  if (files.length === 0 && problems.length === 0) return undefined;
  // A file that did not parse may declare any variable.
  const trusted = problems.length === 0 ? assignments : [];
  const bare = indexModule('.', files, problems);
  const valueFiles = loadValueFiles(tree, bare.variables, trusted, problems);
  const root = followCalls(loader, bare, rootResolver({ root: bare, valueFiles, environment }), '');
  throwIfAny(problems);
  return { root, tree, valueFiles, environment };
}
