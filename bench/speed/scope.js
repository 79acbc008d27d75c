// Writes a resource's code and its state from one description, so that the two agree.
import { computedAttributes } from './attributes.js';

const PROVIDER = (type) => `provider["registry.terraform.io/hashicorp/${type.split('_')[0]}"]`;

/** An expression: its code, its value for an instance key, and the resources that it reads, directly or not. */
export class Expression {
  constructor(code, value, reads = [], secret = false) {
    Object.assign(this, { code, value, reads, secret });
  }

  /** The same value under another name, such as a local or a variable. */
  as(code) {
    return new Expression(code, this.value, this.reads, this.secret);
  }
}

/** A nested block. */
export class Block {
  constructor(body) {
    this.body = body;
  }
}

export const eachKey = new Expression('each.key', (key) => key);
export const countIndex = new Expression('count.index', (key) => key);

/** A template tag for a string with interpolations. */
export function text(strings, ...parts) {
  const join = (show) => String.raw(strings, ...parts.map((part) => (part instanceof Expression ? show(part) : part)));
  const code = `"${join((part) => `\${${part.code}}`)}"`;
  const secret = parts.some((part) => part.secret);
  return new Expression(code, (key) => join((part) => part.value(key)), readsOf(parts), secret);
}

export function jsonencode(value) {
  const code = `jsonencode(${codeOf(value, '  ')})`;
  return new Expression(code, (key) => JSON.stringify(evaluate(value, key)), readsOf(value));
}

function readsOf(value) {
  if (value instanceof Expression) return value.reads;
  return typeof value === 'object' ? Object.values(value).flatMap(readsOf) : [];
}

function evaluate(value, key) {
  if (value instanceof Expression) return value.value(key);
  if (value instanceof Block) return [evaluate(value.body, key)];
  if (Array.isArray(value)) return value.map((item) => evaluate(item, key));
  if (typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, evaluate(item, key)]));
}

function codeOf(value, indent) {
  if (value instanceof Expression) return value.code;
  if (Array.isArray(value)) return `[${value.map((item) => codeOf(item, indent)).join(', ')}]`;
  return typeof value === 'object' ? bodyCode(value, indent) : JSON.stringify(value);
}

/** As `terraform fmt` lays it out: values of one line are aligned, and each longer one stands apart. */
export function bodyCode(body, indent = '') {
  const inner = `${indent}  `;
  const items = Object.entries(body).map(([name, value]) =>
    value instanceof Block ? [name, bodyCode(value.body, inner), ' '] : [name, codeOf(value, inner), ' = '],
  );
  const [short, long] = [false, true].map((wanted) => items.filter(([, code]) => code.includes('\n') === wanted));
  const width = Math.max(0, ...short.map(([name]) => name.length));
  const groups = [
    short.map(([name, code]) => `${inner}${name.padEnd(width)} = ${code}`).join('\n'),
    ...long.map(([name, code, between]) => `${inner}${name}${between}${code}`),
  ];
  return `{\n${groups.filter(Boolean).join('\n\n')}\n${indent}}`;
}

/** One file of the root, or one instance of a module. `store` receives each resource as the state lists it. */
export class Scope {
  blocks = [];

  constructor(random, store, module = undefined) {
    Object.assign(this, { random, store, module });
  }

  /** Returns a function that refers to an attribute: `subnet('id', '[*]')`. */
  resource(type, name, body) {
    const { count, for_each: each, ...written } = body;
    const keys = count ? [...Array(evaluate(count)).keys()] : each ? evaluate(each) : [undefined];
    const dependencies = [...new Set(readsOf(body))].sort();
    const secrets = Object.keys(written).filter((attribute) => written[attribute].secret);
    if (type === 'random_password') secrets.push('result');
    const instances = keys.map((key) => {
      const given = evaluate(written, key);
      const attributes = { ...computedAttributes(type, given, this.random), ...given };
      return {
        index_key: key,
        schema_version: 0,
        attributes: Object.fromEntries(Object.entries(attributes).sort(([a], [b]) => (a < b ? -1 : 1))),
        sensitive_attributes: secrets.map((value) => [{ type: 'get_attr', value }]),
        identity_schema_version: 0,
        private: 'eyJzY2hlbWFfdmVyc2lvbiI6IjEifQ==',
        dependencies: dependencies.length > 0 ? dependencies : undefined,
      };
    });
    this.store({ module: this.module, mode: 'managed', type, name, provider: PROVIDER(type), instances });
    this.blocks.push(`resource "${type}" "${name}" ${bodyCode(body)}`);

    const address = [this.module?.replace(/\[.*/, ''), type, name].filter(Boolean).join('.');
    return (attribute, index = '') => {
      const at = (key) => instances[Math.max(0, keys.indexOf(key))].attributes[attribute];
      const value = index === '[*]' ? () => keys.map(at) : index === '[0]' ? () => at(0) : at;
      const code = `${type}.${name}${index}.${attribute}`;
      return new Expression(code, value, [address, ...dependencies], secrets.includes(attribute));
    };
  }

  /** Declares locals, and returns references to them. */
  locals(values) {
    this.blocks.push(`locals ${bodyCode(values)}`);
    const refer = (code, value) => {
      if (value instanceof Expression) return value.as(code);
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, refer(`${code}.${name}`, item)]));
    };
    return refer('local', values);
  }

  output(name, value) {
    this.blocks.push(`output "${name}" ${bodyCode({ value })}`);
  }

  code() {
    return `${this.blocks.join('\n\n')}\n`;
  }
}
