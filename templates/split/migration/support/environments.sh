# shellcheck shell=bash disable=SC2034
# For a split whose code has several environments. A run takes one, and must touch nothing of the others.

check_environment() {
  local given other
  [ -n "$ENVIRONMENTS" ] || return 0
  [ "$TABLES" = "$SUPPORT/environments/$ENVIRONMENT" ] || bad_usage "Name one environment with --env: $ENVIRONMENTS."
  [ "${GIVEN_WORKSPACE:-${WORKSPACE[0]}}" = "${WORKSPACE[0]}" ] ||
    bad_usage "--workspace: $ENVIRONMENT is in the workspace ${WORKSPACE[0]}. Choose with --env alone."
  for given in "${GIVEN_VARIABLES[@]}" "${GIVEN_BACKEND[@]}"; do
    for other in "${OF_OTHERS[@]}"; do
      if [ "${given#*=}" = "$other" ] || [ "${given#*=}" -ef "$MONOLITH/$other" ]; then
        bad_usage "-${given%%=*}: $other belongs to another environment than $ENVIRONMENT, which brings its own."
      fi
    done
  done
}

# A root's own data directory stays initialised for whichever environment its user chose. Were it switched, their next
# apply would send that environment's values to this one's state. So each run has its own, which shares what is installed.
data_directory_of() { printf '%s' "$TMP/data.$1"; }

# prepare_data_directory ROOT: before init.
prepare_data_directory() {
  local root=$1 shared=.terraform data setting
  [ -n "$ENVIRONMENT" ] || return 0
  settings_of "$root"
  # With no settings there is nothing to switch, and a new data directory would ask to migrate the local workspaces.
  [ "$BACKEND:${#BACKEND_CONFIG[@]}" != local:0 ] || return 0
  for setting in "${BACKEND_CONFIG[@]}"; do
    case $setting in *=*) continue ;; esac
    (cd -P "$(directory_of "$root")" && [ -f "$setting" ]) ||
      stop "${NAME[root]} lacks $setting, which says where its state is in $ENVIRONMENT." "Put that file back."
  done
  data=$(data_directory_of "$root")
  [ ! -d "$data" ] || return 0
  [ "$root" -ne 0 ] || shared=${TF_DATA_DIR:-.terraform}
  shared=$(cd -P "$(directory_of "$root")" && absolute "$shared")
  (umask "$USER_UMASK" && mkdir -p "$shared/modules" "$shared/providers")
  # A module that is downloaded must lie where it always has: its path.module may be in the state.
  early_variables_for "$root" init
  engine_in "$root" get -no-color "${VARIABLES[@]}" || engine_failed "$root"
  mkdir "$data"
  ln -s "$shared/modules" "$shared/providers" "$data"
}

# Called as the engine starts in a root, and not in a copy.
use_data_directory() {
  [ -d "$(data_directory_of "$1")" ] || return 0
  TF_DATA_DIR=$(data_directory_of "$1")
  export TF_DATA_DIR TF_VAR_statesplit_data_dir=$TF_DATA_DIR
}

# by_hand_in_environment ROOT ENGINE COMMAND PREFIX: the root must be pointed at this environment first.
by_hand_in_environment() {
  local root=$1 engine=$2 command=$3 init='' values='' item
  settings_of "$root"
  for item in "${BACKEND_CONFIG[@]}"; do init="$init $(quoted "-backend-config=$item")"; done
  for item in "${VAR_FILES[@]}"; do values="$values $(quoted "-var-file=$item")"; done
  [ "$BACKEND:$init" = local: ] || init=" -reconfigure$init"
  [ -z "$EARLY_COMMANDS" ] || init=$init$values
  [ "$command" != plan ] || command=$command$values
  echo "$engine init$init && $4$engine $command"
}
