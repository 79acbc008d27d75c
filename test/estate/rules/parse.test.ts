import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { NO_RULES } from '../../../src/estate/rules/model.js';
import { parseRules } from '../../../src/estate/rules/parse.js';

const everyKey = readFileSync(new URL('../../fixtures/rules/every-key.yaml', import.meta.url), 'utf8');
const parse = (text) => parseRules(Buffer.from(text), 'r.yaml');
const glob = (pattern, line) => ({ pattern, where: `r.yaml:${line}` });

function problems(text) {
  try {
    parse(text);
  } catch (error) {
    return error.diagnostics.map(({ where, cause, remedy }) => `${where}: ${cause} ${remedy}`);
  }
  throw new Error('The rules were accepted');
}

describe('reading rules', () => {
  it('reads every key, with the line of each glob', () => {
    expect(parse(everyKey)).toEqual({
      engine: 'tofu',
      workspace: 'prod',
      environments: [
        {
          name: 'dev',
          varFiles: ['dev.tfvars'],
          backendConfig: ['dev.hcl', 'region=a'],
          workspace: 'test',
          where: 'r.yaml:47',
        },
      ],
      by: 'layer',
      layers: ['network', 'database', 'compute'],
      layersWhere: 'r.yaml:6',
      method: 'state-mv',
      wiring: 'terragrunt',
      workspaces: 'directory',
      open: ['module.stack'],
      maxInstances: 400,
      renames: [{ from: 'aws_instance.old', to: 'aws_instance.web', where: 'r.yaml:14' }],
      components: [
        {
          name: 'network',
          categories: ['network', 'dns'],
          units: [glob('aws_vpc.main', 20), glob('*_subnet.*', 21)],
          files: [],
          tags: {},
          where: { tags: 'r.yaml:17', categories: 'r.yaml:18' },
          keep: true,
          backend: {},
        },
        {
          name: 'payments',
          categories: [],
          units: [],
          files: [glob('payments*.tf', 24)],
          tags: { team: 'payments' },
          maxInstances: 80,
          where: { tags: 'r.yaml:25', categories: 'r.yaml:23' },
          keep: false,
          backend: {
            key: 'payments/prod.tfstate',
            encrypt: true,
            assume_role: { role_arn: 'arn:aws:iam::111111111111:role/payments' },
          },
        },
      ],
      pins: [],
      together: [[glob('aws_db_instance.main', 34), glob('random_password.db', 34)]],
      apart: [[glob('module.prod', 36), glob('module.staging', 36)]],
      catalog: [{ type: glob('acme_*', 39), role: 'anchor', category: 'network' }],
      check: {
        severities: [{ match: 'aws_s3_bucket.*', severity: 'low' }],
        ignore: [{ match: 'aws_instance.*', fields: ['ami'] }],
      },
    });
  });

  const windows = everyKey.replaceAll('\n', '\r\n');
  it.each([
    ['a BOM', Buffer.from(`\ufeff${everyKey}`)],
    ['CRLF', Buffer.from(windows)],
    ['CR', Buffer.from(everyKey.replaceAll('\n', '\r'))],
    ['UTF-16LE', Buffer.from(`\ufeff${windows}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${windows}`, 'utf16le').swap16()],
    ['trailing blanks and no last newline', Buffer.from(everyKey.replaceAll('\n', ' \t\n').trimEnd())],
  ])('gives the same rules with %s', (_, bytes) => {
    expect(parseRules(bytes, 'r.yaml')).toEqual(parse(everyKey));
  });

  it.each(['', '# nothing yet\n', '---\n', 'version: "1"', 'version: 1\ncomponents:\n  # network:\ntogether:\n'])(
    'takes %j for no rules',
    (text) => expect(parse(text)).toEqual(NO_RULES),
  );

  it('keeps names and values as typed, and in order', () => {
    const { components } = parse(
      'components:\n  no:\n  2024: {tags: {v: 1.10, public: True}}\n  007:\n  null:\n  constructor:\n    backend: {bucket: 012345678901, retries: 5}',
    );
    expect(components.map(({ name }) => name)).toEqual(['no', '2024', '007', 'null', 'constructor']);
    expect(components[1].tags).toEqual({ v: '1.10', public: 'True' });
    expect(components[4].backend).toEqual({ bucket: '012345678901', retries: 5 });
  });

  it('follows anchors and merges', () => {
    const { components } = parse(
      'components:\n  a:\n    backend: &b {bucket: x, key: a}\n  b:\n    backend: {<<: *b, key: b}',
    );
    expect(components[1].backend).toEqual({ bucket: 'x', key: 'b' });
  });

  it('reads Windows paths, and tells an empty open from an absent one', () => {
    expect(parse('components: {a: {files: [.\\net\\a.tf]}}').components[0].files[0].pattern).toBe('net/a.tf');
    expect(parse('open: []').open).toEqual([]);
    expect(parse('open: [stack]').open).toEqual(['module.stack']);
  });
});

describe('mistakes', () => {
  it('reports them all in one run, in the order of the file', () => {
    const text = `verison: 1
method: move
components:
  net work:
    unit: [a.b]
  db:
    units:
      - *_db_*
    keep: yes
  db:
max_instances: 3
password = "hunter2: b"
`;
    expect(problems(text)).toEqual([
      'r.yaml:1: "verison" is not a key of the rules. Did you mean version?',
      'r.yaml:2: method cannot be "move". Did you mean moved? Use state-mv, moved or import.',
      'r.yaml:4: "net work" cannot name a component, which becomes a directory. Use up to 63 letters, digits, - and _, starting with a letter or digit, as in net-work.',
      'r.yaml:5: "unit" is not a key of components."net work". Did you mean units?',
      'r.yaml:8: YAML reads *_db_* as an alias, because it starts with *. Put the glob in quotes: "*_db_*".',
      'r.yaml:9: components.db.keep must be true or false. Write it like this: keep: true',
      'r.yaml:10: "db" is already set on line 6. Join the two entries, or remove one.',
      'r.yaml:11: "max_instances" is not a key of the rules. Did you mean maxInstances?',
      expect.stringMatching(/^r.yaml:12: "password = \.\.\." is not a key of the rules\. Use /),
    ]);
  });

  it.each([
    ['components:\n\ta:\n\t\tunits: [a.b]', /^r.yaml:2: This line is indented with a tab\./],
    ['components:\n\u00a0\u00a0a:', /^r.yaml:2: .*no-break space/],
    ['components:\n  a:\n    units: [a.b, *.web]', /^r.yaml:3: .*"\*\.web"/],
    ['components:\n  a:\n    units:\n      - *\n', /^r.yaml:4: .*in quotes: "\*"/],
    ['catalog:\n  *_vpc: {role: free}', /^r.yaml:2: .*"\*_vpc"/],
    ['components:\n  a:\n    units:\n    - !aws_iam*\n', /^r.yaml:4: .*cannot be negated/],
    ['version: 2\nnovelty: true', /^r.yaml:1: These rules are version 2.* Upgrade statesplit/],
    ['version: one', /^r.yaml:1: .*version: 1/],
    ['by:\u00a0file', /^r.yaml:1: A no-break space/],
    ['```yaml\nby: file', /^r.yaml:1: .*code fence/],
    ['by: tag', /tag:team/],
    ['by: tag: env', /by: tag:KEY/],
    ['by: layers', /Did you mean layer\?/],
    ['by: cluster\nparts: 1', /^r.yaml:2: parts must be 2 or more/],
    ['parts: 3', /applies only to by: cluster/],
    ['maxInstances: 1,000', /must be a whole number/],
    ['parameterPrefix:', /is empty\. Write it like this: parameterPrefix: \/shop\/prod$/],
    ['method:', /method needs a value/],
    ['units: [a.b]', /belongs to a component/],
    ['components:\n  a:\n    resources: [a.b]', /^r.yaml:3: .*Did you mean units\?/],
    ['components:\n  a:\n    method: moved', /belongs at the top level/],
    ['components:\n  a: [a.b]', /^r.yaml:2: components.a must be a mapping.*units:/s],
    ['components:\n  a:\n    units: a.b', /^r.yaml:3: components.a.units must be a list/],
    ['components:\n  migration:', /taken by the folder/],
    ['components:\n  ../up:', /cannot name a component/],
    ['components:\n  __proto__:', /^r.yaml:2: /],
    ['components:\n  app:\n  App:', /^r.yaml:3: .*one directory/],
    ['components:\n  a: {keep: true}\n  b: {keep: true}', /^r.yaml:3: Both a and b/],
    ['components:\n  a: {units: [x.y]}\n  b: {units: [x.y]}', /^r.yaml:3: x.y is listed under both a and b/],
    ['components:\n  a:\n    backend:\n      key:', /^r.yaml:4: .*is empty/],
    ['apart:\n  - [a.b]', /^r.yaml:2: .*at least two globs/],
    ['together: [a.b]', /An entry of together must be a list/],
    ['open: ["module.*"]', /is not a module call/],
    ['renames: {a.b: c}', /"c" is not the address/],
    ['renames: {a.b: a.d, a.c: a.d}', /Both a.b and a.c become a.d/],
    ['catalog: {x_y: {role: anchor}}', /needs a category/],
    ['catalog: {x_y: {category: dns}}', /role needs a value/],
    ['check: {severities: {a.b: HIGH}}', /Did you mean high\?/],
    ['- a.b', /must be a mapping/],
    ['by: layer\n---\nby: file', /^r.yaml:2: A second YAML document/],
    ['components:\n  a:\n   units: [a.b]\n    keep: true', /^r.yaml:4: This is not valid YAML/],
    ['together: &a [*a]', /nests without end/],
  ])('explains %j', (text, expected) => {
    expect(problems(text)).toEqual([expect.stringMatching(expected)]);
  });

  it('quotes no backend value', () => {
    for (const value of ['"hunter2', '[hunter2', 'x: hunter2', '"a" hunter2', '|hunter2', '"\\hunter2"']) {
      expect(problems(`components:\n  a:\n    backend:\n      password: ${value}\n`).join()).not.toContain('hunter2');
    }
  });
});
