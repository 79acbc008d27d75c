import { getOrCreate, required } from '../../base/collections.js';
import { type Diagnostic, throwIfAny } from '../../base/diagnostic.js';
import type { Notice } from '../../base/notice.js';
import { pathBetween } from '../../base/paths.js';
import { Draft } from './draft.js';
import type { MoveRequest } from './model.js';

/** The roots that one move edits, and what it has to say about them. */
export class Drafts {
  readonly notices: Notice[] = [];
  readonly problems: Diagnostic[] = [];
  /** What became of each wire. */
  readonly wires: Set<string> = new Set();
  readonly source: Draft;
  private readonly byDirectory: Map<string, Draft> = new Map();

  constructor(readonly request: MoveRequest) {
    this.source = this.at(request.source.directory);
  }

  get all(): Draft[] {
    return [...this.byDirectory.values()];
  }

  pathOf(directory: string): string {
    return pathBetween(this.request.folder, directory);
  }

  opened(directory: string): Draft | undefined {
    return this.byDirectory.get(directory);
  }

  add(draft: Draft): Draft {
    this.byDirectory.set(draft.directory, draft);
    return draft;
  }

  at(directory: string): Draft {
    return getOrCreate(this.byDirectory, directory, () => {
      const draft = new Draft(required(this.request.open(directory), directory), this.pathOf(directory));
      for (const { reader, producer, kind, module, address } of this.request.repository.reads) {
        if (reader.directory !== directory || !producer || kind !== 'remote-state') continue;
        if (module) getOrCreate(draft.readsOfCalls, module, (): string[] => []).push(producer.directory);
        else draft.reads.set(address, producer.directory);
      }
      return draft;
    });
  }

  /** Stops here if a step found problems, and otherwise makes its edits. */
  commit(): void {
    throwIfAny(this.problems);
    for (const draft of this.all) draft.commit();
  }
}
