// Seeded monoliths that apply on both engines, with pins that are legal by construction.
import fc from 'fast-check';

const KEYS = [
  'a',
  'with space',
  'dot.ted',
  'quo"te',
  "it's",
  '$(touch INJECTED)',
  '`touch INJECTED`',
  'back\\slash',
  '*',
  '${x}',
  'é🚀',
  'a=b;c',
  '[0]',
];
const COMPONENTS = ['network', 'database', 'compute', 'monitoring', 'edge'];

const MODULE = `variable "text" {
  type = string
}

resource "random_password" "this" {
  length  = 16
  special = false
}

resource "terraform_data" "this" {
  input = var.text
}

output "id" {
  value = terraform_data.this.id
}

output "echo" {
  value = "echo-\${var.text}"
}

output "login" {
  value = { user = "admin", password = random_password.this.result }
}

output "nothing" {
  value = null
}
`;

const quote = (text) => JSON.stringify(text).replaceAll('${', () => '$${');

/** What can be read from each kind of block: strings, and values of any type. */
const KINDS = {
  random_pet: { strings: ['id', 'separator'], values: ['keepers', 'prefix', 'length'] },
  random_password: { strings: ['result', 'id'], values: ['length', 'keepers'] },
  null_resource: { strings: ['id', 'triggers["text"]', 'triggers.fixed'], values: ['triggers'] },
  terraform_data: {
    strings: ['id', 'input.text', 'input.fixed'],
    values: ['input', 'triggers_replace', 'input.value'],
  },
  module: { strings: ['id', 'echo', 'login.user', 'login.password'], values: ['login', 'nothing'] },
};

/** One that is `changeable` also has counts and nulls that follow variables, shared lists, and create_before_destroy. */
export function randomMonolith(seed, { changeable = false } = {}) {
  const draws = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed, numRuns: 3000 });
  const below = (limit) => draws.pop() % limit;
  const pick = (items) => items[below(items.length)];
  const blocks = [];
  const locals = [];
  const code = { 'main.tf': [], 'more.tf': [], 'locals.tf': [] };

  const instanceOf = ({ address, keys, count }) =>
    keys ? `${address}[${quote(pick(keys))}]` : count ? `${address}[${below(count)}]` : address;
  const elementsOf = ({ address, keys }) => (keys ? `values(${address})` : address);

  function text() {
    const form = below(9);
    if (blocks.length === 0 || form === 0) return pick(['"plain"', 'var.name', 'var.token']);
    if (form < 3 && locals.length > 0) return pick(locals);
    const block = pick(blocks);
    const attribute = pick(KINDS[block.kind].strings);
    const direct = `${instanceOf(block)}.${attribute}`;
    if (form === 3) return `"x-\${${direct}}"`;
    if (form === 4) return `join(",", ${elementsOf(block)}[*].${attribute})`;
    if (form === 5) return `try(${direct}, "none")`;
    return direct;
  }

  function value() {
    const form = below(7);
    if (blocks.length === 0 || form === 0) return text();
    const block = pick(blocks);
    const { strings, values } = KINDS[block.kind];
    const attribute = pick([...strings, ...values]);
    if (form === 1) return instanceOf(block);
    if (form === 2) return `${elementsOf(block)}[*].${attribute}`;
    if (form === 3 && (block.keys || block.count)) return `{ for k, v in ${block.address} : k => v.${attribute} }`;
    if (form === 4) return `[${text()}, { inner = ${text()} }]`;
    return `${instanceOf(block)}.${attribute}`;
  }

  function addLocal(name) {
    if (changeable && below(2) === 0) {
      code['locals.tf'].push(`locals {\n  ${name} = [${text()}, ${text()}, ${text()}]\n}\n`);
      locals.push(`element(local.${name}, ${below(6)})`, `local.${name}[${below(3)}]`);
      return;
    }
    const isObject = below(2) === 0;
    const written = isObject ? `{\n    one = ${text()}\n    two = { deep = ${text()} }\n  }` : text();
    code['locals.tf'].push(`locals {\n  ${name} = ${written}\n}\n`);
    locals.push(...(isObject ? [`local.${name}.one`, `local.${name}["two"].deep`] : [`local.${name}`]));
  }

  function addBlock(name) {
    const kind = pick(Object.keys(KINDS));
    const block = { kind, address: `${kind}.${name}` };
    const lines = [];
    const repetition = below(5);
    const keyed = blocks.filter(({ keys }) => keys);
    let own = text();
    if (repetition === 0) {
      block.count = 1 + below(2);
      lines.push(`count = ${block.count}${changeable ? ' + var.extra' : ''}`);
    } else if (repetition === 1) {
      block.keys = [...new Set([pick(KEYS), pick(KEYS)])];
      lines.push(`for_each = toset([${block.keys.map(quote).join(', ')}])`);
    } else if (repetition === 2 && keyed.length > 0) {
      const source = pick(keyed);
      block.keys = source.keys;
      lines.push(`for_each = ${source.address}`);
      own = `each.value.${pick(KINDS[source.kind].strings)}`;
    }
    if (kind === 'module') lines.push('source = "./modules/part"', `text = ${own}`);
    else if (kind === 'terraform_data') lines.push(`input = { fixed = "f", text = ${own}, value = ${value()} }`);
    else if (kind === 'null_resource') lines.push(`triggers = { fixed = "f", text = ${own} }`);
    else
      lines.push(
        `keepers = { text = ${own} }`,
        ...(kind === 'random_password' ? ['length = 16', 'special = false'] : []),
      );
    if (blocks.length > 0 && below(5) === 0) lines.push(`depends_on = [${pick(blocks).address}]`);
    if (changeable && kind === 'random_pet') lines.push('prefix = var.on ? "x" : null');
    if (changeable && kind === 'terraform_data' && below(2) === 0)
      lines.push('triggers_replace = var.on ? ["x"] : null');
    if (changeable && kind !== 'module' && below(5) === 0) lines.push('lifecycle { create_before_destroy = true }');
    const header = kind === 'module' ? `module "${name}"` : `resource "${kind}" "${name}"`;
    code[pick(['main.tf', 'more.tf'])].push(`# KEEP: ${name}.\n${header} {\n  ${lines.join('\n  ')}\n}\n`);
    blocks.push(block);
  }

  const size = 6 + below(5);
  for (let at = 0; at < size; at++) {
    if (below(3) === 0) addLocal(`value_${at}`);
    addBlock(`block_${at}`);
  }
  code['more.tf'].push(`output "result" {\n  value     = [${value()}]\n  sensitive = true\n}\n`);
  code['main.tf'].push('variable "name" {}\n', 'variable "token" {\n  sensitive = true\n}\n');
  if (changeable)
    code['main.tf'].push('variable "on" {\n  type = bool\n}\n', 'variable "extra" {\n  type = number\n}\n');

  // A block reads only earlier ones, so any cut of that order into runs is free of cycles.
  const names = [...COMPONENTS];
  const order = Array.from({ length: 2 + below(3) }, () => names.splice(below(names.length), 1)[0]);
  const pins = blocks.map(({ address }, at) => `${address}=${order[Math.floor((at * order.length) / size)]}`);
  const files = Object.fromEntries(Object.entries(code).map(([name, parts]) => [name, parts.join('\n')]));
  files['modules/part/main.tf'] = MODULE;
  files['terraform.tfvars'] = 'name  = "estate"\ntoken = "SECRET-not-a-real-token"\n';
  if (!changeable) return { files, pins };
  const [on, extra] = [below(4) > 0, below(2)];
  files['terraform.tfvars'] += `on    = ${on}\nextra = ${extra}\n`;
  const changes = [`on = ${!on}`, `extra = ${1 - extra}`, 'name = "renamed"', 'token = "SECRET-another-token"'];
  return { files, pins, change: { values: changes.filter(() => below(2) === 0), replace: below(1000) } };
}
