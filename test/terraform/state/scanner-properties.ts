import fc from 'fast-check';
import { expect } from 'vitest';
import { StatesplitError } from '../../../src/base/diagnostic.js';
import { estateFromState } from '../../../src/estate/graph/from-state.js';
import { secretsOfState } from '../../../src/terraform/secrets/values.js';
import { JsonCursor, JsonFault } from '../../../src/terraform/state/json-cursor.js';
import { readState } from '../../../src/terraform/state/read.js';
import { parseExactly } from '../../../src/terraform/state/values.js';
import { writeState } from '../../../src/terraform/state/write.js';
import { resource, stateText } from './samples.js';

const SECRET = 'hunter-two';
const TOKENS = [...'{}[]",:\\/ \n\t\0-+.eE019u', 'null', 'true', '\\u00', '""', '[]', '{}', 'é', '"__proto__"'];
const edits = fc.array(fc.tuple(fc.nat(1e6), fc.nat(3), fc.constantFrom('', ...TOKENS)), { maxLength: 3 });
const edited = (text, changes) =>
  changes.reduce(
    (result, [at, cut, token]) =>
      result.slice(0, at % (result.length + 1)) + token + result.slice((at % (result.length + 1)) + cut),
    text,
  );

function accepts(parse, fault) {
  try {
    parse();
    return true;
  } catch (error) {
    if (error instanceof fault) return false;
    throw error;
  }
}

const attributes = { id: 'vpc-0123456789abcdef0', password: SECRET, list: [1.5, null, { a: true }], tags: { a: 'b' } };
const marks = [
  [
    { type: 'get_attr', value: 'list' },
    { type: 'index', value: { value: 0, type: 'number' } },
  ],
];
const shown = {
  mode: 'managed',
  type: 'a_b',
  name: 'c',
  index: 0,
  values: attributes,
  sensitive_values: { list: [true] },
  depends_on: ['a_b.d'],
};
const flat = { attributes: { password: SECRET, 'a.#': '1', 'a.0.b': 'c' } };
const SAMPLES = [
  stateText(
    [
      resource('a_b.c', { attributes, sensitive_attributes: marks }),
      resource(
        'module.m["k"].a_b.d',
        { index_key: 0, attributes, dependencies: ['a_b.c'] },
        { index_key: 1, attributes_flat: flat.attributes, depends_on: ['a_b.e'] },
      ),
    ],
    { outputs: { o: { value: SECRET, type: 'string', sensitive: true } } },
  ),
  JSON.stringify({
    format_version: '1.0',
    values: { root_module: { resources: [shown], child_modules: [{ address: 'module.m', resources: [shown] }] } },
  }),
  JSON.stringify({
    version: 3,
    modules: [
      {
        path: ['root', 'm'],
        outputs: {},
        resources: { 'a_b.c.0': { primary: flat, deposed: [flat], depends_on: ['a_b.d'] } },
      },
    ],
  }),
].map((text) => JSON.stringify(JSON.parse(text)));

/** Puts `value` in place of the nth value of a document. */
function withValue(text, position, value) {
  let count = 0;
  JSON.parse(text, () => count++);
  let seen = 0;
  return JSON.stringify(JSON.parse(text, (_, old) => (seen++ === position % count ? value : old)));
}

function readsOrRefuses(text) {
  try {
    const state = readState(Buffer.from(text), 'f');
    secretsOfState(state);
    for (const unit of estateFromState(state).units) unit.tag('a');
    if (state.form !== 'v4') return;
    const again = readState(writeState(state, { lineage: 'l', serial: 1 }, state.resources), 'f');
    const contents = ({ resources }) =>
      JSON.stringify(
        resources.map(({ address, instances }) => [address, instances.map((one) => [one.key, one.attributes()])]),
      );
    if (contents(again) !== contents(state)) throw new Error('A rewritten state differs');
  } catch (error) {
    if (!(error instanceof StatesplitError) || error.message.includes(SECRET)) throw error;
  }
}

export const PROPERTIES = {
  'the scanner accepts exactly what JSON.parse accepts': fc.property(
    fc.json({ stringUnit: 'binary' }),
    edits,
    (json, changes) => {
      const bytes = Buffer.from(edited(json, changes));
      const cursor = new JsonCursor(bytes);
      const scan = () => [cursor.skip(), cursor.expectEnd()];
      return accepts(scan, JsonFault) === accepts(() => JSON.parse(bytes.toString()), SyntaxError);
    },
  ),
  'an exact parse keeps the shape and every string': fc.property(fc.json({ stringUnit: 'binary-ascii' }), (json) => {
    const restore = (_, value) =>
      /^-?\d/.test(value?.['#']) && typeof value['#'] === 'string' ? Number(value['#']) : value;
    expect(JSON.stringify(JSON.parse(JSON.stringify(parseExactly(json)), restore))).toBe(
      JSON.stringify(JSON.parse(json, restore)),
    );
  }),
  'a state with damaged bytes is read or refused, and never quoted': fc.property(
    fc.constantFrom(...SAMPLES),
    edits,
    (text, changes) => readsOrRefuses(edited(text, changes)),
  ),
  'a state with any value in any place is read or refused': fc.property(
    fc.constantFrom(...SAMPLES),
    fc.nat(),
    fc.jsonValue({ maxDepth: 2 }),
    (text, position, value) => readsOrRefuses(withValue(text, position, value)),
  ),
  'a state cut anywhere is called truncated': fc.property(fc.constantFrom(...SAMPLES), fc.nat(), (text, cut) => {
    expect(() => readState(Buffer.from(text.slice(0, 1 + (cut % (text.length - 1)))), 'f')).toThrow('truncated');
  }),
};
