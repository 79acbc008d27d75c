// Writes docs/commands.md from the built commands. With --check it only says whether the page is current.
import fs from 'node:fs';
import { commandsInOrder } from '../dist/cli/overview.js';

const PAGE = new URL('../docs/commands.md', import.meta.url);
const MANIFEST = new URL('../oclif.manifest.json', import.meta.url);
const SHARED = { INPUT: 'Input flags', SPLIT: 'Split flags' };

const INTRODUCTION = `# Commands

<!-- Written by \`npm run docs:commands\`. Edit src/commands or scripts/commands-doc.js instead. -->

\`statesplit COMMAND --help\` prints the same facts. Results go to stdout, and warnings to stderr. On a terminal, stderr also shows what a slow command is doing.

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | An error, or bad usage |
| 2 | A negative verdict: a finding, a change, a conflict, or a step that has to come first |`;

const CLOSING = `## Installing

statesplit needs Node 20.17 or later. \`URL\` stands for the address of its git repository.

| To get | Run |
|---|---|
| The command, from a clone | \`npm ci && npm install --global .\` |
| The command, from git | \`npm install --global "./$(npm pack --silent git+URL)"\` |
| A dependency of a project | \`npm install git+URL\` |

\`npm install --global git+URL\` fails, because npm installs no compiler for a global build.

## Shell completion

\`statesplit autocomplete bash\` prints the line to add to your profile, and so do \`zsh\` and \`powershell\`. After an upgrade, run \`statesplit autocomplete --refresh-cache\`.

## Environment

| Variable | Effect |
|---|---|
| \`STATESPLIT_ENGINE\` | The engine, where \`--engine\` is not given |
| \`NO_COLOR\` | Reports have no colour |
| \`STATESPLIT_DEBUG\` | A failure also prints its message and stack. They may quote a secret |`;

const cell = (text) => text.replaceAll('|', '\\|');
const table = (head, rows) =>
  [head, ['---', '---'], ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
const link = (title) => `[${title.toLowerCase()}](#${title.toLowerCase().replaceAll(' ', '-')})`;
/** Folds a paragraph at 120 columns. */
const folded = (text) =>
  text.replace(/^(?![|#])(.{121,})$/gm, (line) => line.replace(/(.{1,119})(?: |$)/g, '$1\n').trimEnd());
const shell = (lines) => ['```bash', ...lines, '```'].join('\n');

function flagRow({ name, type, helpValue, options, summary, description, multiple, required, ...flag }) {
  const value = type === 'option' ? ` ${helpValue ?? options?.join('|') ?? 'VALUE'}` : '';
  const facts = [
    (summary ?? description).replace(/\.?$/, '.'),
    required && 'Required.',
    multiple && 'Repeatable.',
    flag.default !== undefined && `Defaults to \`${flag.default}\`.`,
  ];
  return [`\`--${name}${value}\``, facts.filter(Boolean).join(' ')];
}

function exclusions({ name, exclusive }) {
  return exclusive && `\`--${name}\` cannot go with ${exclusive.map((other) => `\`--${other}\``).join(', ')}.`;
}

const flagsIn = (command, group) => Object.values(command.flags).filter((flag) => flag.helpGroup === group);
const same = (a, b) => JSON.stringify(a.map(flagRow)) === JSON.stringify(b.map(flagRow));

function section(command, plan) {
  const shared = Object.keys(SHARED).filter((group) => same(flagsIn(command, group), flagsIn(plan, group)));
  const own = Object.values(command.flags).filter((flag) => !flag.hidden && !shared.includes(flag.helpGroup));
  const args = Object.values(command.args).map((arg) => [
    `\`${arg.name.toUpperCase()}\``,
    arg.description.replace(/\.?$/, '.'),
  ]);
  return [
    `## ${command.id}`,
    `\`statesplit ${command.usage}\``,
    `${command.summary} ${command.description}`,
    table(['Argument or flag', 'Meaning'], [...args, ...own.map(flagRow)]),
    ...own.map(exclusions),
    shared.length > 0 && `It also takes the ${shared.map((group) => link(SHARED[group])).join(' and the ')}.`,
    shell(command.examples.map((example) => example.replaceAll('<%= config.bin %>', 'statesplit'))),
  ].filter(Boolean);
}

const { commands } = JSON.parse(fs.readFileSync(MANIFEST, 'utf8'));
const ordered = commandsInOrder(commands);
const page = folded(
  `${[
    INTRODUCTION,
    table(
      ['Command', 'Does'],
      ordered.map(({ id, summary }) => [link(id), summary]),
    ),
    ...ordered.flatMap((command) => section(command, commands.plan)),
    ...Object.entries(SHARED).flatMap(([group, title]) => [
      `## ${title}`,
      table(['Flag', 'Meaning'], flagsIn(commands.plan, group).map(flagRow)),
      ...flagsIn(commands.plan, group).map(exclusions).filter(Boolean),
    ]),
    CLOSING,
  ].join('\n\n')}\n`,
);

if (!process.argv.includes('--check')) fs.writeFileSync(PAGE, page);
else if (fs.readFileSync(PAGE, 'utf8') !== page) {
  console.error('docs/commands.md is out of date. Run `npm run docs:commands` after a build, and commit it.');
  process.exit(1);
}
