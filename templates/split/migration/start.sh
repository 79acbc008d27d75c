[ -n "$BASH_VERSION" ] || exec bash "$0" "$@"
set -e -o pipefail +o posix
unset CDPATH
CALLED_FROM=$(dirname "${BASH_SOURCE[0]}")
HERE=$(cd -P "$CALLED_FROM" && pwd)
SUPPORT=$HERE/support
TABLES=$SUPPORT ENVIRONMENTS='' ENVIRONMENT=''
UNIT=() STAGED=() UNIT_OPTIONS=() UNIT_BACKEND=() LAUNCH=()
# shellcheck source=support/split.sh
. "$SUPPORT/split.sh"
# shellcheck source=support/session.sh
. "$SUPPORT/session.sh"
# shellcheck source=support/environments.sh
. "$SUPPORT/environments.sh"
# shellcheck source=support/engine.sh
. "$SUPPORT/engine.sh"
# shellcheck source=support/hosted.sh
. "$SUPPORT/hosted.sh"
# shellcheck source=support/variables.sh
. "$SUPPORT/variables.sh"
# shellcheck source=support/states.sh
. "$SUPPORT/states.sh"
# shellcheck source=support/destinations.sh
. "$SUPPORT/destinations.sh"
# shellcheck source=support/plans.sh
. "$SUPPORT/plans.sh"
# shellcheck source=support/copies.sh
. "$SUPPORT/copies.sh"
# shellcheck source=support/code.sh
. "$SUPPORT/code.sh"
# shellcheck source=/dev/null
[ ! -f "$SUPPORT/terragrunt.sh" ] || . "$SUPPORT/terragrunt.sh"
