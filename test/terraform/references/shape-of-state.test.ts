import { expect, it } from 'vitest';
import { hasMarks } from '../../../src/terraform/references/shape.js';
import { shapeOfInstance } from '../../../src/terraform/references/shape-of-state.js';

it('keeps the mark inside an object that only looks like a dynamic value', () => {
  const instance = {
    key: undefined,
    tainted: false,
    deposed: false,
    sensitivePaths: [[{ attribute: 'schema' }, { attribute: 'value' }]],
    attributes: () => ({ id: '1', schema: { type: ['object'], value: 'hunter2' } }),
    identity: () => undefined,
  };
  const { keys } = shapeOfInstance('x_y', instance, new Map());
  expect(keys.get('schema').marked).toBe(false);
  expect(keys.get('schema').keys.get('value').marked).toBe(true);
  expect(hasMarks(keys.get('id'))).toBe(false);
});
