import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command, Hook } from '@oclif/core';

type Flag = Command.Loadable['flags'][string];

/** The words that a flag's value may be. Without any, bash offers files. */
function choicesOf(flag: Flag): readonly string[] {
  if (flag.type !== 'option') return [];
  return (
    flag.options ??
    String(flag.helpValue)
      .split('|')
      .filter((word) => /^[a-z-]+$/.test(word))
  );
}

function casesOf({ id, flags }: Command.Loadable): object {
  const shown = Object.entries(flags).filter(([, { hidden }]) => !hidden);
  return {
    id,
    flags: [...shown.map(([name]) => `--${name}`), '--help'].join(' '),
    values: shown
      .map(([name, flag]) => ({ name, choices: choicesOf(flag).join(' ') }))
      .filter(({ choices }) => choices),
  };
}

/**
 * Replaces the function that the autocomplete plugin has just written for bash. Its own takes every
 * argument for a subcommand, so it completes no path, and no flag after one.
 */
const hook: Hook.Postrun = async ({ Command: ran, config }) => {
  const path = join(config.cacheDir, 'autocomplete', 'functions', 'bash', `${config.bin}.bash`);
  if (!ran.id.startsWith('autocomplete') || !existsSync(dirname(path))) return;
  const { renderTemplate } = await import('../base/templates.js');
  const commands = config.commands.filter(({ hidden }) => !hidden);
  const names = commands.map(({ id }) => id).join(' ');
  writeFileSync(path, renderTemplate('cli/completion.bash', { names, commands: commands.map(casesOf) }));
};

export default hook;
