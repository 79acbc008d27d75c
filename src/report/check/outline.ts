// What the text and the Markdown of a check both say.

import { groupBy, required, unique } from '../../base/collections.js';
import {
  type CheckReport,
  type ComponentSecrets,
  type NotChecked,
  SEVERITIES,
  type Severity,
} from '../../base/findings.js';
import { counted, listed, NAMES_IN_A_SENTENCE } from '../../base/quote.js';
import { isAtLeast } from '../../check/finding-list.js';
import { cut, figure } from '../words.js';

const MOST_PLACES = 50;

/** Findings that say the same of different places. */
export interface FindingGroup {
  readonly severity: Severity;
  readonly code: string;
  readonly message: string;
  readonly remedy: string;
  /** `roots` is empty when only one root was checked. */
  readonly places: readonly { readonly where: string; readonly roots: string; readonly details: readonly string[] }[];
  /** A sentence about the places left out, or nothing. */
  readonly more: string;
}

function rootNames({ roots }: CheckReport, names: readonly string[]): string {
  if (roots.length === 1) return '';
  const distinct = unique(names).filter((name) => name !== '.');
  return distinct.length === roots.length ? 'every root' : listed(distinct, NAMES_IN_A_SENTENCE);
}

function alike<T>(items: readonly T[], keyOf: (item: T) => unknown): { first: T; all: T[] }[] {
  const groups = groupBy(items, (item) => JSON.stringify(keyOf(item)));
  return [...groups.values()].map((all) => ({ first: required(all[0], 'a member'), all }));
}

export function findingGroups(report: CheckReport): FindingGroup[] {
  return alike(report.findings, ({ severity, message, remedy }) => [severity, message, remedy]).map(
    ({ first, all }) => {
      const places = alike(all, ({ where, details }) => [where, details]).map(({ first: { where, details }, all }) => ({
        where,
        details,
        roots: rootNames(
          report,
          all.map(({ root }) => root),
        ),
      }));
      const { shown, hidden } = cut(places, MOST_PLACES);
      const more = hidden.length > 0 ? `And ${figure(hidden.length)} more: --format json lists them all.` : '';
      return { ...first, places: shown, more };
    },
  );
}

/** An entry that several roots share is given once. */
export function notCheckedEntries(report: CheckReport): NotChecked[] {
  return alike(report.notChecked, ({ message, remedy, error }) => [message, remedy, error]).map(({ first, all }) => ({
    ...first,
    message: inRoots(
      first.message,
      rootNames(
        report,
        all.map(({ root }) => root),
      ),
    ),
  }));
}

export function passedLines(report: CheckReport): string[] {
  const lines = report.roots.flatMap(({ name, passed }) => passed.map((line) => ({ name, line })));
  const ofRoots = alike(lines, ({ line }) => line).map(({ first, all }) =>
    inRoots(
      first.line,
      rootNames(
        report,
        all.map(({ name }) => name),
      ),
    ),
  );
  return [...(report.passed ?? []), ...ofRoots];
}

export function inRoots(text: string, roots: string): string {
  return roots ? `${text} (${roots})` : text;
}

export function holding({ own, received }: ComponentSecrets): string {
  const parts = [
    own > 0 ? `secrets in ${counted(own, 'instance or output', 'instances or outputs')} of its own` : '',
    received > 0 ? `${counted(received, 'secret')} through remote state` : '',
  ];
  return parts.filter(Boolean).join(', and ') || 'no secret found';
}

export function verdictLine({ verdict, failOn, summary, findings, notChecked }: CheckReport): string {
  const counts = SEVERITIES.toReversed().flatMap((level) =>
    summary[level] > 0 ? `${figure(summary[level])} ${level}` : [],
  );
  const gaps = new Set(notChecked.map(({ message }) => message)).size;
  const tally = `Findings: ${counts.join(', ') || 'none'}. Not checked: ${gaps || 'nothing'}.`;
  if (verdict === 'incomplete') return `INCOMPLETE: a step failed. ${tally}`;
  if (failOn === 'never') return tally;
  if (verdict === 'pass') return `PASS: nothing found at or above ${failOn}. ${tally}`;
  const failing = findings.filter(({ severity }) => isAtLeast(severity, failOn)).length;
  return `FAIL: ${counted(failing, 'finding')} at or above ${failOn}. ${tally}`;
}
