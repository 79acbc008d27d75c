import type { Finding } from '../../base/findings.js';
import { nameOf, subjectOf } from '../../terraform/address/subject.js';
import { writtenSecrets } from '../../terraform/backend/encryption.js';
import { holdsLiteralSecret, literalSecrets } from '../../terraform/backend/literal-secrets.js';
import { argumentOf, isSet } from '../../terraform/config/merge.js';
import type { Configuration, Declaration } from '../../terraform/config/model.js';
import type { Expression, FileBlock, HclFile } from '../../terraform/hcl/ast.js';
import { literalValue } from '../../terraform/hcl/literal.js';
import { whereIs } from '../../terraform/hcl/position.js';
import { isBlank } from '../../terraform/state/value-path.js';
import type { RootUnderCheck } from '../root-under-check.js';

function credentialFinding(what: string, { file, block }: FileBlock): Finding[] {
  const attributes = literalSecrets(block.body);
  const [first] = attributes;
  if (!first) return [];
  return [
    {
      code: 'credentials-in-code',
      severity: 'critical',
      where: whereIs(file, first),
      message: `Credentials are written into ${what}. They are in every checkout, and in every saved plan.`,
      details: attributes.map(({ name }) => name),
      remedy: 'Rotate them, and give the new ones through the environment or a credentials file.',
    },
  ];
}

function keyFinding(where: string): Finding {
  return {
    code: 'credentials-in-code',
    severity: 'critical',
    where,
    message:
      'A secret of the state encryption is written into the code, so whoever has the code can decrypt the state.',
    details: [],
    remedy: 'Move to a new key, and give it through TF_ENCRYPTION or a variable.',
  };
}

function defaultFinding(variable: Declaration): Finding[] {
  const written = argumentOf(variable, 'default');
  if (!written || !isSecretValue(nameOf(variable.address), written.attribute.value, variable)) return [];
  return [
    {
      code: 'credentials-in-code',
      severity: 'high',
      where: whereIs(written.file, written.attribute),
      message: `The default of ${variable.address} is a secret that is written into the code.`,
      details: [],
      remedy: 'Rotate it if it is in use, remove the default, and give the value through the environment.',
    },
  ];
}

function isSecretValue(name: string, value: Expression, variable: Declaration | undefined): boolean {
  const declaredSecret = variable !== undefined && (isSet(variable, 'sensitive') || isSet(variable, 'ephemeral'));
  return (declaredSecret && !isBlank(literalValue(value))) || holdsLiteralSecret(name, value);
}

/** Literal credentials in the backend, the providers, remote-state settings and variable defaults of the root. */
export function credentialFindings({ backend, config }: RootUnderCheck): Finding[] {
  if (!config) return [];
  const { providers, readers, variables } = config.root;
  const remoteStates = [...readers.values()].filter(
    ({ address }) => subjectOf(address).type === 'terraform_remote_state',
  );
  return [
    ...(backend.declared ? credentialFinding('the backend block', backend.declared) : []),
    ...(backend.encryption ? writtenSecrets(backend.encryption) : []).map(({ file, edit }) =>
      keyFinding(whereIs(file, edit)),
    ),
    ...[...providers.values(), ...remoteStates].flatMap(({ address, parts }) =>
      parts.flatMap((part) => credentialFinding(address, part)),
    ),
    ...[...variables.values()].flatMap(defaultFinding),
  ];
}

/** The names of the secrets that a file of variable values or backend settings holds. */
export function secretSettings(file: HclFile, config: Configuration | undefined): string[] {
  return file.body.attributes
    .filter(({ name, value }) => isSecretValue(name, value, config?.root.variables.get(`var.${name}`)))
    .map(({ name }) => name);
}
