import type { Finding } from '../base/findings.js';
import { formatResource } from '../terraform/address/address.js';
import { isFence } from '../terraform/state/fence.js';
import type { State } from '../terraform/state/model.js';

/** What an apply or a migration has left unfinished. No plan of such a state is clean. */
export function unfinishedFindings(state: State): Finding[] {
  return state.resources.flatMap((resource): Finding[] => {
    if (isFence(resource)) return [fenceFinding(formatResource(resource.address))];
    return resource.instances
      .filter(({ tainted, deposed }) => tainted || deposed)
      .map(({ key, deposed }) => ({
        code: deposed ? 'object-deposed' : 'object-tainted',
        severity: 'high',
        where: formatResource(resource.address, key),
        message: deposed
          ? 'A replacement stopped halfway and left the old object. The next apply would destroy it.'
          : 'The object is tainted. The next apply would destroy and replace it.',
        details: [],
        remedy: deposed
          ? 'Apply, before you split.'
          : 'Apply, or run `untaint` if the object is sound, before you split.',
      }));
  });
}

function fenceFinding(where: string): Finding {
  if (where === 'terraform_data.this_state_is_reserved') {
    return {
      code: 'state-reserved',
      severity: 'low',
      where,
      message: 'This state is reserved for a migration, so this root cannot be planned or applied yet.',
      details: [],
      remedy: 'Run migrate.sh when the split is approved. rollback.sh ends the reservation.',
    };
  }
  return {
    code: 'state-fenced',
    severity: 'high',
    where,
    message: 'A migration or a rollback has fenced this state, so this root can no longer be planned or applied.',
    details: [],
    remedy:
      'After a migration, check the directory of the new roots; after a rollback, the monolith. If either stopped halfway, run its script again.',
  };
}
