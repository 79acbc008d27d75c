// Makes one seeded change to a random monolith and to its roots, and requires the same outcome of both.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { carveFiles } from '../../src/io/carve-files.js';
import { loadMonolith } from '../../src/io/monolith.js';
import { writeSplit } from '../../src/io/write-split.js';
import { generateSplit } from '../../src/workflows/generate.js';
import { ENGINES, engineIn, writeFiles, writeRoot } from '../support/index.js';
import { randomMonolith } from './random-monolith.js';

const CYCLE = /Error: Cycle/;

const stateFile = (directory) => path.join(directory, 'terraform.tfstate');
const stateIn = (directory) => JSON.parse(fs.readFileSync(stateFile(directory), 'utf8'));

/** Resolves to `ACTION ADDRESS` for each change. */
async function apply(engine, directory, ...args) {
  const lines = (await engineIn(engine, directory).apply('-json', ...args)).trim().split('\n');
  const changes = lines.map((line) => JSON.parse(line)).filter(({ type }) => type === 'planned_change');
  return changes.map(({ change }) => `${change.action} ${change.resource.addr}`);
}

function instancesIn(states) {
  const managed = states.flatMap(({ resources }) => resources).filter(({ mode }) => mode === 'managed');
  return managed.flatMap(({ module, type, name, instances }) =>
    instances.map((instance) => {
      const resource = [module, type, name].filter(Boolean).join('.');
      return { ...instance, resource, address: `${resource} ${instance.index_key ?? ''}` };
    }),
  );
}

/** Values, types and marks. Two applies draw different random values, so each gives way to the name of its origin. */
function valuesIn(states, before) {
  const origins = new Map();
  for (const [age, instances] of [
    ['new', instancesIn(states)],
    ['old', instancesIn([before])],
  ]) {
    for (const { address, attributes } of instances)
      for (const name of ['id', 'result', 'bcrypt_hash'])
        if (attributes[name] && attributes[name] !== 'none')
          origins.set(attributes[name], `<${age} ${name} of ${address}>`);
  }
  const longestFirst = [...origins].sort(([a], [b]) => b.length - a.length);
  const named = (_key, value) =>
    typeof value === 'string'
      ? longestFirst.reduce((text, [random, name]) => text.split(random).join(name), value)
      : value;
  const values = instancesIn(states).map(({ address, attributes, sensitive_attributes: marks }) => [
    address,
    { attributes, marks: marks.map((mark) => JSON.stringify(mark)).sort() },
  ]);
  const result = states.map(({ outputs }) => outputs.result).find(Boolean);
  return JSON.parse(JSON.stringify({ ...Object.fromEntries(values), result }), named);
}

const withoutKeys = (address) => address.replace(/\[("(\\.|[^"\\])*"|\d+)\]/g, '');

function createdFirstIn(directories) {
  const flagged = instancesIn(directories.map(stateIn)).filter((instance) => instance.create_before_destroy);
  return flagged.map(({ resource }) => withoutKeys(resource));
}

/** The engines take turns. Resolves to remarks on the differences that the plan had announced; any other fails. */
export async function judgeSecondAct(seed) {
  const { files, pins, change } = randomMonolith(seed, { changeable: true });
  const engine = ENGINES[seed % 2];
  const directory = writeRoot(files);
  await engineIn(engine, directory).init();
  const created = await apply(engine, directory);
  const before = stateIn(directory);

  const out = path.join(path.dirname(directory), 'split');
  const { plan, files: written } = await generateSplit(await loadMonolith({ directory, engine, pin: pins }), out);
  writeSplit(written, out, directory);
  const carved = await carveFiles(out, stateFile(directory), path.join(out, 'carved'));
  const roots = plan.components.map(({ name }) => path.join(out, name));

  const replaced = `-replace=${created.sort()[change.replace % created.length].replace('create ', '')}`;
  const values = { 'z.auto.tfvars': change.values.map((line) => `${line}\n`).join('') };
  const actions = [];
  for (const [at, root] of roots.entries()) {
    fs.renameSync(carved[at].path, stateFile(writeFiles(root, values)));
    await engineIn(engine, root).init();
    try {
      actions.push(...(await apply(engine, root, replaced)));
    } catch (error) {
      // The engine cannot order some mixes of a falling count and create_before_destroy, split or not.
      if (!CYCLE.test(error.message)) throw error;
      await expect(apply(engine, writeFiles(directory, values), replaced)).rejects.toThrow(CYCLE);
      return ['The engine refused the change as a cycle, in the monolith too.'];
    }
  }
  const outcomeOf = (changes, directories) => ({
    changes: changes.sort(),
    values: valuesIn(directories.map(stateIn), before),
  });
  const ofRoots = outcomeOf(actions, roots);
  let ofMonolith = outcomeOf(await apply(engine, writeFiles(directory, values), replaced), [directory]);

  const announced = [];
  const said = (words) => plan.notices.some(({ kind, message }) => kind === 'lifecycle' && message.includes(words));
  if (!isDeepStrictEqual(ofRoots, ofMonolith) && said('a reader whose values turn out the same is left alone')) {
    // One plan must assume that an unknown value changes. The monolith too sees that it does not, when applied in parts.
    announced.push('As the plan said, a value that was unknown stayed the same.');
    fs.writeFileSync(stateFile(directory), JSON.stringify(before));
    const inParts = [];
    for (const { units } of plan.components) {
      const replaces = units.some((unit) => new RegExp(`^-replace=${unit}\\b`).test(replaced));
      inParts.push(
        ...(await apply(engine, directory, ...units.map((unit) => `-target=${unit}`), ...(replaces ? [replaced] : []))),
      );
    }
    ofMonolith = outcomeOf([...inParts, ...(await apply(engine, directory))], [directory]);
  }
  expect(ofRoots).toEqual(ofMonolith);

  // A state records the flag as the plan had it, but for an object that the apply then created or updated.
  const unsure = actions
    .filter((action) => /^(create|update) /.test(action))
    .map((action) => withoutKeys(action.slice(7)));
  const sure = (resources) => [...new Set(resources)].filter((resource) => !unsure.includes(resource)).sort();
  const warned = plan.notices.filter(({ message }) => message.includes('would now be destroyed first'));
  const lost = warned.flatMap(({ message }) => message.split(' inherited ')[0].split(/, | and /));
  if (lost.length > 0) announced.push('As the plan said, create_before_destroy was lost inside a module.');
  expect(sure([...createdFirstIn(roots), ...lost]), 'what is replaced by creating first').toEqual(
    sure(createdFirstIn([directory])),
  );
  return announced;
}
