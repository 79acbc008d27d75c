import { diskTree } from '../../src/io/source-tree.js';
import { loadConfiguration } from '../../src/terraform/config/load.js';
import { type Files, writeRoot } from '../support/index.js';

export function configurationOf(files: Files) {
  return loadConfiguration({ tree: diskTree(writeRoot(files)), engine: 'terraform' });
}
