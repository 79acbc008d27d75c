// Where the team's own rule puts the state of a new unit.
import { collecting } from '../../../../base/diagnostic.js';
import { hclString } from '../../../../base/quote.js';
import type { RenderedUnit, TerragruntUnit } from '../../../../estate/terragrunt-unit.js';
import type { Backend, Settings } from '../../../../terraform/backend/model.js';
import { parsePair } from '../../../../terraform/backend/partial.js';
import { readBackend } from '../../../../terraform/backend/read.js';
import { isCodeFile } from '../../../../terraform/config/files.js';
import type { Resolver } from '../../../../terraform/hcl/literal.js';
import { parseHcl } from '../../../../terraform/hcl/parse.js';
import { blocksOf } from '../../../../terraform/hcl/query.js';

/** Terragrunt says where the state goes, and not the code alone. */
export function isPlacedByTerragrunt({ rendered, generated }: TerragruntUnit, { declared }: Backend): boolean {
  return (
    rendered.remoteState !== undefined || rendered.backendConfig.length > 0 || generated.has(declared?.file.path ?? '')
  );
}

/** The backend's settings, as far as a unit's configuration gives them. */
export function settingsOf({ generated, remoteState, backendConfig }: RenderedUnit, resolve: Resolver): Settings {
  const files = generated
    .filter(({ path }) => isCodeFile(path))
    .flatMap(({ path, contents }) => collecting([], () => parseHcl(path, contents)) ?? []);
  const settings = files.flatMap((file) => blocksOf(file.body, 'terraform').map((block) => ({ file, block })));
  return Object.assign(
    { ...readBackend({ settings, environment: {}, resolve }).settings, ...remoteState?.settings },
    ...backendConfig.filter((item) => item.includes('=')).map(parsePair),
  );
}

/** A location that the unit's own file spells out is no rule: it becomes the one that any other split would derive. */
export function withOwnLocation(text: string, former: Settings, derived: Settings): string {
  return Object.entries(derived).reduce((edited, [name, value]) => {
    const old = former[name];
    if (typeof old !== 'string' || typeof value !== 'string' || old === value) return edited;
    return edited.replace(new RegExp(`\\b${name}\\s*=\\s*("[^"\\n]*")`, 'g'), (setting, written: string) =>
      written === hclString(old) ? setting.slice(0, -written.length) + hclString(value) : setting,
    );
  }, text);
}
