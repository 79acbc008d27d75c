import { publicSettings } from './credentials.js';
import { kindOf, readerOf } from './kinds.js';
import { type Backend, DEFAULT_WORKSPACE } from './model.js';

/** Where a state is, for people. It holds no credential, and a setting that was never given shows as `<name>`. */
export function describeLocation({ type, settings }: Backend, workspace: string): string {
  const shown = publicSettings(type, settings);
  return (
    kindOf(type).locate(readerOf(type, shown), workspace === DEFAULT_WORKSPACE ? undefined : workspace, shown) || type
  );
}
