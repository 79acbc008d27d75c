import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { REPO, writeFiles } from '../../support/index.js';
import { applied, expectOnlyMoves, renames } from './flatten.js';

const OPENING = path.join(REPO, 'test', 'fixtures', 'opening');

describe.each(['terraform', 'tofu'])('%s plans nothing but moves', (engine) => {
  it('for nested and repeated openings, with clashes and renames', async () => {
    const { providers, plan } = await expectOnlyMoves(await applied(engine, OPENING), {
      open: ['module.stack.module.db_main', 'module.blue', 'module.green'],
      renames: renames({
        'terraform_data.net_gate': 'terraform_data.net_door',
        'module.stack.tls_private_key.app_key': 'tls_private_key.app_host',
        'module.app_pet': 'module.app_mascot',
        'terraform_data.mon_late': 'terraform_data.mon_last',
      }),
    });
    expect(providers).toMatchObject({
      'random_pet.net_vpc': 'dice.west',
      'random_pet.stack_net_vpc': 'dice.east',
      'random_pet.net_peer': 'dice.west',
      'random_pet.db_server': 'dice.east',
    });
    const { module_calls, resources } = plan.configuration.root_module;
    expect(module_calls.app_mascot.module.resources[0].provider_config_key).toBe('dice.east');
    const waits = Object.fromEntries(resources.map((one) => [one.address, one.depends_on]));
    expect(waits['random_pet.net_peer']).toEqual(['terraform_data.net_door']);
    expect(waits['terraform_data.mon_last']).toEqual(['module.app_mascot']);
    expect(waits['terraform_data.mon_all']).toEqual(
      expect.arrayContaining(['terraform_data.mon_ping', 'random_pet.db_server', 'terraform_data.app_cache']),
    );
  });

  it('for a module that configures a provider itself', async () => {
    const key = 'resource "tls_private_key" "key" {\n  algorithm = "ED25519"\n}\n';
    const monolith = await applied(engine, {
      'main.tf': `${key}module "stack" {\r\n  source = "./stack"\r\n}\r\n`,
      'stack/main.tf': `\uFEFFprovider "tls" {\n  proxy {\n    from_env = false\n  }\n}\n${key}
data "tls_public_key" "key" { private_key_pem = tls_private_key.key.private_key_pem }
module "inner" { source = "../inner" }\n`.replaceAll('\n', '\r\n'),
      'inner/main.tf': key,
    });
    const { providers, plan } = await expectOnlyMoves(monolith, { open: ['module.stack'] });
    expect(providers).toEqual({
      'tls_private_key.key': 'tls',
      'tls_private_key.stack_key': 'tls.stack',
      'data.tls_public_key.key': 'tls.stack',
    });
    expect(plan.configuration.root_module.module_calls.inner.module.resources[0].provider_config_key).toBe('tls.stack');
  });

  it('when moves, removals and imports are still pending', async () => {
    const data = (...names: string[]) => names.map((name) => `resource "terraform_data" "${name}" {}\n`).join('');
    const moved = (from: string, to: string) => `moved {\n  from = ${from}\n  to = ${to}\n}\n`;
    const removed = (from: string) => `removed {\n  from = ${from}\n  lifecycle {\n    destroy = false\n  }\n}\n`;
    const call = 'module "stack" { source = "./stack" }\n';
    const monolith = await applied(engine, {
      'main.tf': call + data('back', 'outside', 'first', 'gone'),
      'stack/main.tf': data('old', 'single', 'leaves', 'gone', 'dropped', 'known'),
    });
    writeFiles(monolith.directory, {
      'main.tf': [
        call,
        data('left', 'second', 'gone'),
        moved('terraform_data.back', 'module.stack.terraform_data.back'),
        moved('terraform_data.outside', 'module.stack.terraform_data.inside'),
        moved('module.stack.terraform_data.leaves', 'terraform_data.left'),
        moved('terraform_data.first', 'terraform_data.second'),
        removed('module.stack.terraform_data.dropped'),
        'import {\n  to = module.stack.terraform_data.known\n  id = "known"\n}\n',
      ].join(''),
      'stack/main.tf': [
        data('new', 'back', 'inside', 'known'),
        'resource "terraform_data" "single" { for_each = toset(["a"]) }\n',
        moved('terraform_data.old', 'terraform_data.new'),
        moved('terraform_data.single', 'terraform_data.single["a"]'),
        removed('terraform_data.gone'),
      ].join(''),
    });
    const { estate } = await expectOnlyMoves(
      monolith,
      {
        open: ['module.stack'],
        renames: renames({
          'terraform_data.second': 'terraform_data.third',
          'terraform_data.known': 'terraform_data.famous',
        }),
      },
      ['forget terraform_data.dropped', 'forget terraform_data.stack_gone'],
    );
    const names = 'back dropped famous gone inside left new single stack_gone third'.split(' ');
    expect(estate.units.map(({ address, instances }) => [address, instances])).toEqual(
      names.map((name) => [`terraform_data.${name}`, 1]),
    );
  });
});
