import type { Finding } from '../base/findings.js';
import { counted, shellWord } from '../base/quote.js';
import { isHosted } from '../terraform/backend/hosted.js';
import { objectOrEmpty } from '../terraform/state/values.js';

/** What the holder of a lock says of itself. */
export interface LockHolder {
  readonly id: string;
  readonly who: string;
  readonly operation: string;
  readonly created: string;
}

const FIELDS = { id: 'ID', who: 'Who', operation: 'Operation', created: 'Created' } as const;

function holderFrom(field: (name: string) => unknown): LockHolder {
  const text = (name: keyof LockHolder): string => String(field(FIELDS[name]) ?? '').trim();
  return { id: text('id'), who: text('who'), operation: text('operation'), created: text('created') };
}

/**
 * From what the engine prints when it is refused a lock. Under `Lock Info:` some backends describe the request that
 * was refused, and not the holder: cloud, remote, pg, and http in Terraform 1.5 to 1.14. The message gives them away.
 */
export function holderInRefusal(stderr: string): LockHolder | undefined {
  const [message = '', info] = stderr.split(/Lock Info:$/m);
  const told = message.replace(/\s+/g, ' ');
  const [, hosted, http] = /\(lock ID: "([^"]+)"\)|already locked: ID=(\S+)/.exec(told) ?? [];
  const id = hosted ?? http;
  const holder = holderFrom((name) => new RegExp(`^ +${name}: *(.*)$`, 'm').exec(info ?? '')?.[1]);
  if (id !== undefined) return id === holder.id ? holder : holderFrom((name) => (name === FIELDS.id ? id : ''));
  if (/Workspace is already locked|Cannot lock workspace|already locked for workspace creation/i.test(told))
    return holderFrom(() => '');
  return info === undefined ? undefined : holder;
}

/** From the file that the local backend keeps beside a locked state. */
export function holderInFile(text: string): LockHolder | undefined {
  try {
    const info = objectOrEmpty(JSON.parse(text));
    return holderFrom((name) => info[name]);
  } catch {
    return undefined;
  }
}

function duration(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return 'less than a minute';
  if (minutes < 120) return counted(minutes, 'minute');
  return minutes < 48 * 60
    ? counted(Math.floor(minutes / 60), 'hour')
    : counted(Math.floor(minutes / (24 * 60)), 'day');
}

export interface HeldLock {
  readonly location: string;
  readonly backendType: string;
  readonly engine: string;
  /** Absent when the backend does not say. */
  readonly holder: LockHolder | undefined;
  readonly now: number;
}

export function heldLockFinding({ location, backendType, engine, holder, now }: HeldLock): Finding {
  // Go prints `2025-01-02 03:04:05.678 +0000 UTC`.
  const since = Date.parse(holder?.created.replace(/^(\S+) (\S+) ([+-]\d\d)(\d\d).*/, '$1T$2$3:$4') ?? '');
  const operation = holder?.operation.replace(/^OperationType(.*)/, (_, name: string) => name.toLowerCase());
  const by = holder?.who ? ` by ${holder.who}` : '';
  const age = Number.isNaN(since) ? '' : `, and has been for ${duration(now - since)}`;
  const ask = holder?.who
    ? `Ask ${holder.who}, and look for a running ${engine} on that host and in CI.`
    : isHosted(backendType)
      ? "The workspace's page says who holds it."
      : `Look for a running ${engine}, in CI too.`;
  return {
    code: 'lock-held',
    severity: 'high',
    where: location,
    message: `The state is locked${by}${operation ? ` for ${operation}` : ''}${age}.`,
    details: [
      ...(holder?.id ? [`lock ID: ${holder.id}`] : []),
      ...(Number.isNaN(since) ? [] : [`since: ${new Date(since).toISOString().replace(/\.\d+/, '')}`]),
    ],
    remedy: `${ask} ${howToUnlock(backendType, engine, holder)}`,
  };
}

function howToUnlock(backendType: string, engine: string, holder: LockHolder | undefined): string {
  if (backendType === 'local')
    return 'The lock ends with its process. If that was killed, only its note is left, and the next plan clears it.';
  if (backendType === 'pg')
    return 'The lock ends with its database session: find that in pg_locks (locktype advisory) and pg_stat_activity.';
  const command = `${engine} force-unlock ${holder?.id ? shellWord(holder.id) : 'ID'}`;
  return `Unlocking under a live apply can lose resources. Only when that run is dead, run \`${command}\`, then plan to see what it left half done.`;
}
