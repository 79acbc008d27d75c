import { expect, it } from 'vitest';
import { isWithin } from '../../../src/terraform/address/parse.js';
import { formatSubject, formatUnit, subjectOf, unitIdOf } from '../../../src/terraform/address/subject.js';

it.each([
  ['aws_vpc.main', { kind: 'resource', type: 'aws_vpc', name: 'main' }],
  ['data.aws_ami.module', { kind: 'data', type: 'aws_ami', name: 'module' }],
  ['module.data', { kind: 'module', name: 'data' }],
  ['provider.aws.dr', { kind: 'provider', name: 'aws', alias: 'dr' }],
])('%s is read and printed', (address, subject) => {
  expect(subjectOf(address)).toEqual(subject);
  expect(formatSubject(subject)).toBe(address);
});

it.each(['pay.eu', 'a["b"]', '', '0', '${x}\n'])('a unit may be the key %j of a block', (key) => {
  for (const block of ['module.service', 'aws_sqs_queue.q'])
    expect(unitIdOf(formatUnit(block, key))).toEqual({ block, key, subject: subjectOf(block) });
});

it.each([
  ['aws_instance.web', true],
  ['aws_instance.web["a"]', true],
  ['aws_instance.web.id', true],
  ['aws_instance.web (deposed 0a1b2c3d)', true],
  ['aws_instance.web_2', false],
  ['module.x.aws_instance.web', false],
])('%s is within aws_instance.web: %s', (address, expected) => {
  expect(isWithin(address, 'aws_instance.web')).toBe(expected);
});
