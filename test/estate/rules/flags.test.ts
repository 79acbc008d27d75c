import { expect, it } from 'vitest';
import { withFlags } from '../../../src/estate/rules/flags.js';
import { emptyComponent, NO_RULES } from '../../../src/estate/rules/model.js';

const file = { ...NO_RULES, by: 'module', method: 'moved', open: ['module.a'], components: [emptyComponent('app')] };

it('changes nothing without flags', () => {
  expect(withFlags(file, { pin: [], open: [] })).toEqual(file);
});

it('replaces settings, and adds pins and opened modules', () => {
  const flags = { by: 'tag:team', method: 'import', wiring: 'terragrunt', workspaces: 'directory' };
  expect(withFlags(file, { ...flags, open: ['b', 'module.a'], pin: ['aws_s3_* = storage'] })).toEqual({
    ...file,
    ...flags,
    open: ['module.a', 'module.b'],
    pins: [{ glob: { pattern: 'aws_s3_*', where: '--pin' }, component: 'storage' }],
  });
});

it('lets --parts and --components choose their way to cut', () => {
  expect(withFlags(file, { parts: 3 })).toMatchObject({ by: 'cluster', parts: 3 });
  expect(withFlags(file, { components: ['network, dns', 'dns,compute,'] })).toMatchObject({
    by: 'layer',
    layers: ['network', 'dns', 'compute'],
  });
});

it.each([
  [{ by: 'modules' }, /^--by: .*Did you mean module\?/s],
  [{ by: 'tag=env' }, /tag:env/],
  [{ by: 'file', parts: 3 }, /^--parts: It applies only to --by cluster/],
  [{ parts: '1' }, /2 or more/],
  [{ components: ',' }, /names no category/],
  [{ pin: ['aws_vpc.main'] }, /is not a pin/],
  [{ pin: ['a.b=../x'] }, /cannot name a component/],
  [{ pin: ['a.b=App'] }, /one directory/],
  [{ open: ['module.a[0]'] }, /is not a module call/],
  [{ method: 'mv', wiring: 'teragrunt' }, /^--method: .*--wiring: .*Did you mean terragrunt/s],
])('refuses %j', (flags, message) => {
  expect(() => withFlags(file, flags)).toThrow(message);
});
