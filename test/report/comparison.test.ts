import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { estateFromState } from '../../src/estate/graph/from-state.js';
import { NO_RULES } from '../../src/estate/rules/model.js';
import { compareStrategies } from '../../src/placement/compare.js';
import { renderComparison } from '../../src/report/comparison.js';
import { readState } from '../../src/terraform/state/read.js';

it('gives each way to cut its figures, or the reason why it does not apply', async () => {
  const state = readState(readFileSync(new URL('../../examples/shop/terraform.tfstate', import.meta.url)), 'shop');
  const comparisons = await compareStrategies(estateFromState(state), NO_RULES);
  const text = renderComparison([...comparisons, { by: 'tag:a b\u001b[2J', unavailable: 'No unit has this tag.' }]);
  const cuts = comparisons.filter((comparison) => 'placement' in comparison);
  expect(cuts.length).toBeGreaterThan(1);
  for (const { by, components, crossEdges, secrets, largest } of cuts) {
    expect(text).toMatch(new RegExp(`${by} +${components.length} +${crossEdges} +${secrets} +${largest.instances} `));
  }
  expect(text).toMatch(/'tag:a b\\u001b\[2J' +Does not apply\. No unit has this tag\./);
  expect(text.split('\n').filter((line) => line.length > 80)).toEqual([]);
});
