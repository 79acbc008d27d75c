import { decodeText } from '../../base/text.js';
import type { SourceTree } from './model.js';

export interface InstalledModule {
  readonly directory: string;
  readonly version: string | undefined;
}

export const MANIFEST = '.terraform/modules/modules.json';

/** What `init` downloaded, by call path (`eks.kms`). A damaged manifest counts as none: it is only a cache. */
export function installedModules(tree: SourceTree): Map<string, InstalledModule> {
  if (tree.kind(MANIFEST) !== 'file') return new Map();
  try {
    const records: { Key: string; Dir: string; Version?: string }[] = JSON.parse(
      decodeText(tree.read(MANIFEST)),
    ).Modules;
    return new Map(
      records.map(({ Key, Dir, Version }) => [Key, { directory: Dir.replaceAll('\\', '/'), version: Version }]),
    );
  } catch {
    return new Map();
  }
}
