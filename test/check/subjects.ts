import { type StaticInputs, staticFindings } from '../../src/check/static.js';
import { NO_RULES } from '../../src/estate/rules/model.js';
import { diskTree } from '../../src/io/source-tree.js';
import { readBackend } from '../../src/terraform/backend/read.js';
import { loadConfiguration } from '../../src/terraform/config/load.js';
import { readState } from '../../src/terraform/state/read.js';
import { writeRoot } from '../support/index.js';

/** `address` is `[module.NAME.][data.]TYPE.NAME`. */
export function resource(address: string, attributes: object, more: object = {}) {
  const [, module, data, type, name] = /^(?:(module\.[^.]+)\.)?(data\.)?(\w+)\.(\w+)$/.exec(address) ?? [];
  const provider = 'provider["terraform.io/builtin/terraform"]';
  return { module, mode: data ? 'data' : 'managed', type, name, provider, instances: [{ attributes, ...more }] };
}

export function stateText(resources: object[], outputs: object = {}): string {
  return JSON.stringify({ version: 4, terraform_version: '1.9.0', serial: 1, lineage: 'test', outputs, resources });
}

export const stateOf = (resources: object[], outputs?: object) =>
  readState(Buffer.from(stateText(resources, outputs)), 'state');

export function findingsOfCode(code: string, more: Partial<StaticInputs> = {}) {
  const config = loadConfiguration({ tree: diskTree(writeRoot({ 'main.tf': code })), engine: 'terraform' });
  const backend = readBackend({ settings: config?.root.settings ?? [], environment: {} });
  return staticFindings({ config, backend, rules: NO_RULES, ...more });
}

export const backendBlock = (type: string, ...settings: string[]): string =>
  `terraform {\n  backend "${type}" {\n${settings.join('\n')}\n  }\n}\n`;

export const brief = (findings: readonly { severity: string; code: string; where: string }[]): string[] =>
  findings.map(({ severity, code, where }) => `${severity} ${code} ${where}`);
