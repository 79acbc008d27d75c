// Writes a seeded estate: a root, its modules and its state. Usage: node bench/speed/estate.js DIR INSTANCES [SEED]
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { bodyCode, Expression, Scope, text } from './scope.js';
import { platform, service } from './stacks.js';

const INSTANCES_A_PLATFORM = 1000;
const SERVICES_A_FILE = 8;
const MODULES = {
  api: { withDatabase: true, withBucket: false, settings: 8, ports: 2 },
  worker: { withDatabase: false, withBucket: true, settings: 5, ports: 1 },
};
const TAGS = { CostCenter: 'platform', Environment: 'prod', Project: 'estate' };
const MAIN = `terraform {
  required_providers {
    aws    = { source = "hashicorp/aws" }
    random = { source = "hashicorp/random" }
  }
}

provider "aws" {
  region = var.region
}

variable "region" {
  default = "us-east-1"
}

variable "environment" {
  default = "prod"
}`;

/** Lehmer's generator: the same numbers on every machine. */
function seeded(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/** Streams the state, indented as Terraform writes it. */
function openState(file) {
  const descriptor = fs.openSync(file, 'w');
  const head = { version: 4, terraform_version: '1.5.7', serial: 42, lineage: '5d1c3f0e-8a57-4c1b-9e42-7b6a0c9d2f13' };
  fs.writeSync(descriptor, `${JSON.stringify({ ...head, outputs: {} }, null, 2).slice(0, -2)},\n  "resources": [`);
  const state = {
    instances: 0,
    store(resource) {
      const entry = `\n${JSON.stringify(resource, null, 2)}`.replaceAll('\n', '\n    ');
      fs.writeSync(descriptor, (state.instances > 0 ? ',' : '') + entry);
      state.instances += resource.instances.length;
    },
    close() {
      fs.writeSync(descriptor, '\n  ],\n  "check_results": null\n}\n');
      fs.closeSync(descriptor);
    },
  };
  return state;
}

/** Calls a module from `file`, with `for_each` when there are several keys. Returns the module's code and its output. */
function callModule(file, kind, label, inputs, keys) {
  const name = keys ? text`${inputs.name}-${new Expression('each.key', () => '')}` : inputs.name;
  const each = keys && { for_each: new Expression(`toset(["${keys.join('", "')}"])`) };
  file.blocks.push(`module "${label}" ${bodyCode({ source: `./modules/${kind}`, ...each, ...inputs, name })}`);
  const [first] = (keys ?? [undefined]).map((key) => {
    const address = key ? `module.${label}["${key}"]` : `module.${label}`;
    const inside = new Scope(file.random, file.store, address);
    const given = Object.entries({ ...inputs, name: key ? text`${inputs.name}-${key}` : name });
    inside.blocks.push(...given.map(([variable]) => `variable "${variable}" {}`));
    const variables = Object.fromEntries(given.map(([variable, value]) => [variable, value.as(`var.${variable}`)]));
    const queue = service(inside, 'this', variables, MODULES[kind]);
    inside.output('queue_arn', queue);
    return { inside, queue: queue.as(`${address}.queue_arn`) };
  });
  return first;
}

/** Half the services are written out in the root, and the others are module calls. */
export function writeEstate(directory, instances, seed = 1) {
  fs.mkdirSync(directory, { recursive: true });
  const random = seeded(seed);
  const state = openState(path.join(directory, 'terraform.tfstate'));
  const files = new Map();
  const file = (name) => files.get(name) ?? files.set(name, new Scope(random, state.store)).get(name);

  const main = file('main.tf');
  main.blocks.push(MAIN);
  const { prefix, tags } = main.locals({
    prefix: text`estate-${new Expression('var.environment', () => 'prod')}`,
    tags: new Expression('{ CostCenter = "platform", Environment = var.environment, Project = "estate" }', () => TAGS),
  });
  const zone = main.resource('aws_route53_zone', 'main', { name: 'example.com', tags });
  const queues = [main.resource('aws_sqs_queue', 'events', { name: text`${prefix}-events`, tags })('arn')];

  const platforms = [];
  for (let index = 0; state.instances < instances; index++) {
    if (state.instances >= platforms.length * INSTANCES_A_PLATFORM) {
      const name = `platform_${platforms.length}`;
      platforms.push(platform(file(`${name}.tf`), name, { zone, tags }));
    }
    const label = `service_${index}`;
    const here = file(`services_${Math.floor(index / SERVICES_A_FILE)}.tf`);
    const name = here.locals({ [label]: text`${prefix}-${index}` })[label];
    // Reading a random earlier service, on any platform, keeps the graph in one piece.
    const inputs = { ...platforms.at(-1), name, peer: random.pick(queues) };
    if (random.below(2) === 0) {
      const shape = { withDatabase: random.below(2) === 0, withBucket: random.below(3) === 0 };
      queues.push(
        service(here, label, inputs, { ...shape, settings: 1 + random.below(20), ports: 1 + random.below(4) }),
      );
    } else {
      const kind = random.pick(Object.keys(MODULES));
      const { inside, queue } = callModule(
        here,
        kind,
        label,
        inputs,
        random.below(4) === 0 ? ['blue', 'green'] : undefined,
      );
      files.set(`modules/${kind}/main.tf`, inside);
      queues.push(queue);
    }
  }
  state.close();
  for (const [name, scope] of files) {
    fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    fs.writeFileSync(path.join(directory, name), scope.code());
  }
  return { instances: state.instances };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [directory, instances, seed = 1] = process.argv.slice(2);
  if (!directory || !(Number(instances) > 0 && Number(seed) >= 1)) {
    console.error('Usage: node bench/speed/estate.js DIR INSTANCES [SEED]');
    process.exit(1);
  }
  if (fs.existsSync(directory)) {
    console.error(`${directory} exists. Name a new directory.`);
    process.exit(1);
  }
  console.log(`${writeEstate(directory, Number(instances), Number(seed)).instances} instances`);
}
