import { decodeText } from '../../base/text.js';
import type { SourceTree } from './model.js';

export interface InstalledModule {
  readonly directory: string;
  readonly version: string | undefined;
  /** As the engine spells it. It may hold a token: never show it. */
  readonly source: string | undefined;
}

export const MANIFEST = '.terraform/modules/modules.json';

/** What `init` downloaded, by call path (`eks.kms`). A damaged manifest counts as none: it is only a cache. */
export function installedModules(tree: SourceTree): Map<string, InstalledModule> {
  if (tree.kind(MANIFEST) !== 'file') return new Map();
  try {
    const records: { Key: string; Dir: string; Version?: string; Source?: string }[] = JSON.parse(
      decodeText(tree.read(MANIFEST)),
    ).Modules;
    return new Map(
      records.map(({ Key, Dir, Version, Source }) => [
        Key,
        { directory: Dir.replaceAll('\\', '/'), version: Version, source: Source },
      ]),
    );
  } catch {
    return new Map();
  }
}
