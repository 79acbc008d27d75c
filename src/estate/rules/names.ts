import { didYouMean } from '../../base/suggest.js';
import { parseAddress } from '../../terraform/address/parse.js';
import type { Strategy } from './choices.js';

/** What is wrong with a value, before it is known where it was written. */
export interface Fault {
  readonly cause: string;
  readonly remedy: string;
}

export const COMPONENT_NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$/;
export const STRATEGY = /^(layer|service|module|file|cluster|(tag|key):\S(.*\S)?)$/;

/** Text as the user typed it, with control characters made visible. */
export function shown(text: string): string {
  return JSON.stringify(text);
}

export function oneOf(choices: readonly string[]): string {
  return choices.length < 2 ? choices.join('') : `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
}

export function choiceFault(what: string, typed: string, choices: readonly string[]): Fault {
  return { cause: `${what} cannot be ${shown(typed)}.`, remedy: `${didYouMean(typed, choices)}Use ${oneOf(choices)}.` };
}

export function isStrategy(text: string): text is Strategy {
  return STRATEGY.test(text);
}

/** The ways to cut that take a number of parts, and those that take layers. Either key alone chooses the first. */
export const TAKING: Readonly<Record<'parts' | 'layers', readonly Strategy[]>> = {
  parts: ['cluster', 'service'],
  layers: ['layer'],
};

export function strategyFault(what: string, typed: string): Fault {
  const tag = /^tags?\b\W*(.*)$/i.exec(typed.trim());
  const fault = choiceFault(what, typed, ['layer', 'service', 'module', 'file', 'cluster', 'tag:KEY', 'key:ADDRESS']);
  return tag ? { ...fault, remedy: `Write the tag's key right after a colon: tag:${tag[1] || 'team'}.` } : fault;
}

/** A component's name becomes a directory, and part of a backend location. `others` are the names in use. */
export function componentNameProblem(name: string, others: Iterable<string>): Fault | undefined {
  if (!COMPONENT_NAME.test(name)) {
    const tidied = name.replace(/[^\w-]+/g, '-').replace(/^[-_]+|-+$/g, '');
    const example = COMPONENT_NAME.test(tidied) ? `, as in ${tidied}` : '';
    return {
      cause: `${shown(name)} cannot name a component, which becomes a directory.`,
      remedy: `Use up to 63 letters, digits, - and _, starting with a letter or digit${example}.`,
    };
  }
  if (name.toLowerCase() === 'migration') {
    return {
      cause: `The name ${name} is taken by the folder of the migration scripts.`,
      remedy: 'Choose another name.',
    };
  }
  const twin = [...others].find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  if (twin === undefined) return undefined;
  return {
    cause: `The components ${twin} and ${name} would be one directory on macOS and Windows.`,
    remedy: `Spell both ${twin}, or choose another name.`,
  };
}

/** An environment's name becomes part of the names of files. `earlier` are the names before it. */
export function environmentNameProblem(name: string, earlier: readonly string[]): Fault | undefined {
  if (!COMPONENT_NAME.test(name)) {
    const remedy = 'Use up to 63 letters, digits, - and _, starting with a letter or digit.';
    return { cause: `${shown(name)} cannot name an environment.`, remedy };
  }
  const twin = earlier.find((other) => other.toLowerCase() === name.toLowerCase());
  if (twin === undefined) return undefined;
  return { cause: `The environments ${twin} and ${name} differ only in case.`, remedy: 'Choose another name.' };
}

/** `stack` and `module.stack` name the same call. */
export function moduleCallAddress(typed: string): string | undefined {
  const text = typed.startsWith('module.') ? typed : `module.${typed}`;
  return /^module\.[^.[\]*\s"]+(\.module\.[^.[\]*\s"]+)*$/.test(text) ? text : undefined;
}

export function moduleCallFault(typed: string): Fault {
  return {
    cause: `${shown(typed)} is not a module call.`,
    remedy: 'Name the call as the code does, with no key and no *: module.stack.',
  };
}

export function addressFault(typed: string): Fault | undefined {
  if (!typed.includes('*') && parseAddress(typed)) return undefined;
  return {
    cause: `${shown(typed)} is not the address of a resource or a module call.`,
    remedy: 'Write one whole address, such as aws_instance.web or module.vpc.',
  };
}
