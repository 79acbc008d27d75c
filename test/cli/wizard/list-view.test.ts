import { expect, it } from 'vitest';
import { matching, renderList } from '../../../src/cli/wizard/list-view.js';

const choice = (label, ...cells) => ({ value: label, label, cells });

it('searches labels and cells, with * for anything and the closest label first', () => {
  const choices = [choice('aws_db.main_2', 'data'), choice('aws_db.main', 'data'), choice('aws_vpc.main', 'network')];
  const found = (filter) => matching(choices, filter).map(({ label }) => label);
  expect(found('AWS_DB.main')).toEqual(['aws_db.main', 'aws_db.main_2']);
  expect(found('main*net')).toEqual(['aws_vpc.main']);
  expect(found('(')).toEqual([]);
});

it.each([12, 24, 50])('fits a window of %i rows and 80 columns, and lets no escape through', (rows) => {
  const options = Array.from({ length: 300 }, (_, index) => ({
    ...choice(`${'網'.repeat(60)}\u001b[2J.n${index}`, 'c'.repeat(63), '12 instances'),
    detail: 'because \u001b[2J '.repeat(80),
  }));
  const frame = { message: 'Which?', above: 'line\n'.repeat(40), options, many: true, canGoBack: true };
  const state = { filter: '', active: 299, ticked: new Set() };
  const lines = renderList(frame, state, options, { rows, columns: 80, color: false }).join('\n').split('\n');
  expect(lines.length).toBeLessThan(rows);
  for (const line of lines) expect(line.replaceAll('網', '..').length).toBeLessThanOrEqual(80);
  expect(lines.join()).not.toContain('\u001b');
  expect(lines.find((line) => line.startsWith('>'))).toContain('.n299');
});
