import { parse } from 'yaml';
import { at } from '../../base/collections.js';
import { shellWord } from '../../base/quote.js';
import { renderTemplate } from '../../base/templates.js';
import type { EngineKind } from '../../terraform/config/engine.js';
import { Names } from '../layout/names.js';
import { methods } from '../methods/index.js';
import { commandByHand } from '../migration/by-hand.js';
import type { Migration } from '../migration/model.js';
import { wirings } from '../wirings/index.js';
import type { NewRoot } from './model.js';

const SETUP: Readonly<Record<EngineKind, { action: string; wrapper: string }>> = {
  terraform: { action: 'hashicorp/setup-terraform@v3', wrapper: 'terraform_wrapper' },
  tofu: { action: 'opentofu/setup-opentofu@v1', wrapper: 'tofu_wrapper' },
};

/** GitHub evaluates `${{` wherever it stands, so in a user's text it is given as an expression's result. */
const asText = (text: string): string => text.replaceAll('${{', () => "${{ '${{' }}");

const HELPERS = {
  expression: (code: string): string => `\${{ ${code} }}`,
  yaml: (text: string): string =>
    /^[a-z][\w/-]*$/i.test(text) && parse(text) === text ? text : asText(JSON.stringify(text)),
  words: (texts: readonly string[]): string => asText(texts.map(shellWord).join(' ')),
};

export interface WorkflowRequest {
  /** OUT, from the top of the repository. */
  readonly out: string;
  readonly branch: string;
  readonly roots: readonly NewRoot[];
  /** One for each environment, in the order in which a change should reach them. */
  readonly migrations: readonly Migration[];
}

/** A GitHub Actions workflow with a job for each environment and a step for each root. */
export function githubWorkflow({ out, branch, roots, migrations }: WorkflowRequest): { path: string; text: string } {
  const file = `${out.replace(/[^\w-]+/g, '-').replace(/^-+|-+$/g, '') || 'roots'}.yml`;
  const names = new Names(['changes']);
  const ids = migrations.map(({ environment = 'roots' }) =>
    names.claim(environment.replace(/[^\w-]/g, '_').replace(/^(?![a-z_])/i, '_')),
  );
  const jobs = migrations.map((migration, index) => ({
    id: ids[index],
    needs: ['changes', ...ids.slice(0, index).slice(-1)].join(', '),
    environment: migration.environment,
    steps: methods[migration.method].rootsIn('.', migration).map((root, position) => ({
      ...roots[position],
      // The plan's command, which never creates a workspace that is missing.
      command: asText(commandByHand(migration, root, 'plan'))
        .replace(/ plan(?= -var| '-var|$)/, ' "$ACTION"')
        .replaceAll(' && ', '\n          '),
    })),
  }));
  const { engine, wiring } = at(migrations, 0);
  const view = {
    ...{ name: out, file, branch, jobs, setup: SETUP[engine.kind], program: wirings[wiring].program },
    roots: roots.map(({ name, path, uses }) => ({ name, paths: [path, ...uses] })),
  };
  return { path: `.github/workflows/${file}`, text: renderTemplate('split/finish/github.yml', view, HELPERS) };
}
