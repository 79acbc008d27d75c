import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type Handlebars from 'handlebars';
import { getOrCreate } from './collections.js';
import { hclString, shellWord } from './quote.js';

let loaded: typeof Handlebars | undefined;

/** Loaded on first use, since a plan renders no template. */
function handlebars(): typeof Handlebars {
  if (loaded) return loaded;
  loaded = (createRequire(import.meta.url)('handlebars') as typeof Handlebars).create();
  loaded.registerHelper('hcl', (text: unknown): string => hclString(String(text)));
  loaded.registerHelper('sh', (text: unknown): string => shellWord(String(text)));
  return loaded;
}

const compiled = new Map<string, Handlebars.TemplateDelegate>();

/** A file shipped under `templates/`. These are part of the program, so the pure core may read them. */
export function readTemplate(name: string): string {
  return readFileSync(new URL(`../../templates/${name}`, import.meta.url), 'utf8');
}

/** The script of the HTML report, as the build joined it from `src/report/page`. */
export function readPageScript(): string {
  return readFileSync(new URL('../../dist/report/page.js', import.meta.url), 'utf8');
}

/**
 * Renders `templates/<name>.hbs`. Only `.html` templates escape by themselves: elsewhere every value
 * from a user must pass through a helper, such as `{{sh value}}` or `{{hcl value}}`.
 */
export function renderTemplate(name: string, data: object, helpers: Handlebars.RuntimeOptions['helpers'] = {}): string {
  const template = getOrCreate(compiled, name, () =>
    handlebars().compile(readTemplate(`${name}.hbs`), { noEscape: !name.endsWith('.html'), preventIndent: true }),
  );
  return template(data, { helpers });
}
