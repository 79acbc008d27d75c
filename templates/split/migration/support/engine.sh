# shellcheck shell=bash disable=SC2034
# Starting the engine. Its output may hold secrets: it goes to a temporary file, and is never shown or logged.

# Root 0 is the monolith. The new roots follow in apply order.
directory_of() {
  if [ "$1" -eq 0 ]; then printf '%s' "${STAGED[0]:-$MONOLITH}"; else printf '%s' "${STAGED[$1]:-${HERE%/*}/${NAME[$1]}}"; fi
}

# The monolith is a Terragrunt unit, and terragrunt.sh is loaded.
is_unit() { [ -n "${UNIT[0]}" ]; }

# Where the engine runs for a root: with ON_COPY set, that is its local copy.
working_directory() { if [ -n "$ON_COPY" ]; then copy_of "$1"; else directory_of "$1"; fi; }

# The one place where the engine is started for a root.
start_engine() {
  local root=$1 workspace=${WORKSPACE[$1]}
  shift
  cd -P "$(working_directory "$root")" || return
  ! is_unit || enter_unit "$root"
  if [ -n "$ON_COPY" ]; then
    # These could name the real backend, or copy every provider.
    unset TF_DATA_DIR TF_CLI_ARGS_init TF_PLUGIN_CACHE_DIR
    TF_WORKSPACE=$workspace exec "${LAUNCH[@]}" "$ENGINE" "$@"
  fi
  umask "$USER_UMASK"
  # Roots that shared a data directory would share a backend.
  [ "$root" -eq 0 ] || unset TF_DATA_DIR
  use_data_directory "$root"
  # init fails in a workspace that does not exist yet. On HCP Terraform the block decides.
  case $BACKEND:$workspace:$1 in
    cloud:default:* | remote:default:* | *:workspace) unset TF_WORKSPACE ;;
    cloud:* | remote:*) export TF_WORKSPACE=$workspace ;;
    *:init) export TF_WORKSPACE=default ;;
    *) export TF_WORKSPACE=$workspace ;;
  esac
  # A new root's block names its workspace. init creates that, unless it is also asked for.
  [ "$BACKEND:$1" != cloud:init ] || [ "$root" -eq 0 ] || [ "$root" = "$KEPT" ] || unset TF_WORKSPACE
  exec "${LAUNCH[@]}" "$ENGINE" "$@"
}

# engine_in ROOT ARGUMENT...: output goes to $TMP/output and $TMP/errors.
engine_in() {
  local status=0 command=$2
  case $2 in state | workspace) command="$2 $3" ;; esac
  # Through cat, because the engine does not notice when its output meets a full disk.
  (start_engine "$@") </dev/null 2>"$TMP/errors" | cat >"$TMP/output" || status=$?
  LAST_COMMAND=$command
  log "      ($command in ${ON_COPY:+a copy of }${NAME[$1]}: exit $status)"
  return "$status"
}

# Runs the engine on local files, in a directory that has no backend to touch.
engine_local() {
  mkdir -p "$TMP/empty"
  (
    cd "$TMP/empty" || exit
    unset TF_DATA_DIR TF_WORKSPACE TF_ENCRYPTION
    exec "$ENGINE" "$@"
  ) </dev/null 2>"$TMP/errors" | cat >"$TMP/output"
}

# The files from which the last command may have taken a secret, as read-errors.awk wants them.
given_files() {
  local root directory file variable
  for root in 0 $ROOTS; do
    directory=$(directory_of "$root")
    for file in "$directory"/*.tfvars{,.json} "$TMP/unit.$root.tfvars"; do [ ! -f "$file" ] || printf 'values\t%s\n' "$file"; done
    for file in "$directory"/*.{tf,tofu}; do [ ! -f "$file" ] || printf 'code\t%s\n' "$file"; done
    settings_of "$root"
    for file in .terraform/terraform.tfstate "${BACKEND_CONFIG[@]}" "${GIVEN_BACKEND[@]#*=}"; do
      (cd "$directory" 2>/dev/null && [ -f "$file" ] && printf 'backend\t%s\n' "$(absolute "$file")") || :
    done
  done
  for variable in ${!TF_CLI_ARGS*}; do
    printf '%s\n' "${!variable}" | tr -d "\"'" | tr '=' ' ' | tr ' ' '\n' | while IFS= read -r file; do
      (cd "$MONOLITH" 2>/dev/null && [ -f "$file" ] && printf 'values\t%s\n' "$(absolute "$file")") || :
    done
  done
  for file in "${VARIABLES[@]}" "${GIVEN_VARIABLES[@]}"; do
    case $file in -var-file=*) printf 'values\t%s\n' "${file#*=}" ;; esac
  done
}

# What is safe to show of the last command's errors.
engine_errors() { BRIEF=$1 HIDDEN=$HIDDEN GIVEN=$(given_files) LC_ALL=C awk -f "$SUPPORT/read-errors.awk" <"$TMP/errors"; }

# The command by which the operator runs the engine in a root.
by_hand() {
  local workspace='' engine=${ENGINE##*/}
  [ "$(command -v "$engine")" = "$ENGINE" ] || engine=$ENGINE
  [ "${WORKSPACE[$1]}" = default ] || workspace="TF_WORKSPACE=$(quoted "${WORKSPACE[$1]}") "
  [ "$2" != plan ] || ! is_hosted || workspace="TF_FORCE_LOCAL_BACKEND=1 $workspace"
  engine="$(quoted "$engine") -chdir=$(quoted "$(cd -P "$(directory_of "$1")" && pwd)")"
  is_unit && echo "$workspace$(unit_by_hand "$1" "$2")" && return
  if [ -n "$ENVIRONMENT" ]; then by_hand_in_environment "$1" "$engine" "$2" "$workspace"; else echo "$workspace$engine $2"; fi
}

# A new root has no state of its own to plan against until it is published.
plan_by_hand() {
  if [ -n "$ON_COPY" ] && [ "$PHASE" = whole ]; then echo "statesplit verify $(quoted "${HERE%/*}")"; else by_hand "$1" plan; fi
}

stop_if_locked() {
  local id unlock
  grep -q 'Error acquiring the state lock' "$TMP/errors" && LC_ALL=C awk -f "$SUPPORT/read-lock.awk" <"$TMP/errors" >"$TMP/lock" || return 0
  read -r id <"$TMP/lock"
  if [ "$BACKEND" = pg ]; then
    unlock="The lock ends with its database session: find that in pg_locks (locktype advisory) and pg_stat_activity."
  else
    unlock="Unlocking is safe only when you have made sure that it has ended: its process or CI job is gone,
and it left no errored.tfstate to push. Unlocking a live run can corrupt the state. If you are sure:
  $(by_hand "$1" "force-unlock $(quoted "${id:-ID}")")"
  fi
  stop "The state of ${NAME[$1]} is locked, and stayed so for $LOCK_TIMEOUT." "$(sed 1d "$TMP/lock")" \
    "$(! is_hosted || echo "The workspace's page says who holds it.")" \
    "If that run is still going, let it finish, or wait longer with --lock-timeout." "$unlock"
}

# engine_failed ROOT [LINE...]
engine_failed() {
  local root=$1 cause="$LAST_COMMAND failed in ${ON_COPY:+a copy of }${NAME[$1]}."
  shift
  stop_if_locked "$root"
  case $LAST_COMMAND in
    plan | show | apply | refresh)
      stop "$cause" "$(engine_errors brief)" "$@" "$(hint_at_local_runs)" \
        "The details may hold secrets, so they are left out. To see them: $(plan_by_hand "$root")"
      ;;
    *) stop "$cause" "$(engine_errors)" "$@" ;;
  esac
}

refuse_unsafe_arguments() {
  local variable unsafe="[ \"']--?(force|lock=[fF0]|target|exclude|destroy|replace|refresh|migrate-state|json|state)"
  for variable in ${!TF_CLI_ARGS*}; do
    if [[ " ${!variable}" =~ $unsafe ]]; then
      stop "$variable holds -${BASH_REMATCH[1]}, which would defeat the checks of this script." "Unset it for this run."
    fi
  done
}

# check_engine NAME MAJOR MINOR: before any init, since the other engine would rewrite the monolith's lock file.
check_engine() {
  [ "$1" = "$ENGINE_NAME" ] || [ -z "$MONOLITH" ] ||
    stop "This split was planned for $ENGINE_NAME, but $ENGINE is $1." \
      "Name the right one in STATESPLIT_ENGINE, or run statesplit generate with another --engine."
  (($2 * 1000 + $3 >= ${OLDEST_ENGINE%.*} * 1000 + ${OLDEST_ENGINE#*.})) ||
    stop "This split needs $ENGINE_NAME $OLDEST_ENGINE or later, but $ENGINE is $1 $2.$3." "Name a newer one in STATESPLIT_ENGINE."
}

find_engine() {
  local wanted=${STATESPLIT_ENGINE:-$PLANNED_ENGINE} kind major minor
  refuse_unsafe_arguments
  export TF_IN_AUTOMATION=1 CHECKPOINT_DISABLE=1
  # The engine's own log holds values.
  [ -n "$TF_LOG_PATH" ] || unset TF_LOG TF_LOG_CORE TF_LOG_PROVIDER
  ENGINE=$(command -v "$wanted") ||
    stop "The engine $wanted was not found." "Install it, or name one: STATESPLIT_ENGINE=/path/to/$ENGINE_KIND"
  ENGINE=$(absolute "$ENGINE")
  engine_local version || stop "$wanted does not run." "$(engine_errors)"
  sed -n -E 's/^(Terraform|OpenTofu) v/\1./p' "$TMP/output" >"$TMP/version"
  IFS=. read -r kind major minor _ <"$TMP/version" && [[ $major.$minor =~ ^[0-9]+\.[0-9]+$ ]] ||
    stop "$wanted does not say which version of Terraform or OpenTofu it is." "Name the engine itself in STATESPLIT_ENGINE."
  check_engine "$kind" "$major" "$minor"
  # Newer engines evaluate variables early, for a backend, a module's source or an encryption key.
  EARLY_COMMANDS=''
  if [ "$kind" = OpenTofu ] && ((major > 1 || minor >= 8)); then EARLY_COMMANDS='init show state workspace'; fi
  if [ "$kind" = Terraform ] && ((major > 1 || minor >= 15)); then EARLY_COMMANDS='init show state'; fi
}

choose_workspace() {
  local root
  if [ -z "$GIVEN_WORKSPACE$ENVIRONMENT" ] && [ -n "$TF_WORKSPACE" ] && [ "$TF_WORKSPACE" != "${WORKSPACE[0]}" ]; then
    warn "TF_WORKSPACE is ignored: this split is of the workspace ${WORKSPACE[0]}. For another, pass --workspace."
  fi
  [ -n "$GIVEN_WORKSPACE" ] && [ "$GIVEN_WORKSPACE" != "${WORKSPACE[0]}" ] || return 0
  [ -n "$ANY_WORKSPACE" ] ||
    stop "These roots serve the workspace ${WORKSPACE[0]} only." "Run statesplit generate --workspace $(quoted "$GIVEN_WORKSPACE") with another --out."
  OTHER_WORKSPACE=1 PLANNED='' PLANNED_LINEAGE=''
  for root in 0 $ROOTS; do
    WORKSPACE[root]=$GIVEN_WORKSPACE LOCATION[root]="its $BACKEND backend, workspace $GIVEN_WORKSPACE"
  done
}

# Remote-state reads take credentials from the environment only. These variables serve backends alone, so
# setting them cannot change whom a provider acts as.
share_credentials() {
  local given variable
  for given in "${GIVEN_BACKEND[@]}"; do
    given=${given#-backend-config=}
    case $BACKEND:${given%%=*} in
      http:username) variable=TF_HTTP_USERNAME ;;
      http:password) variable=TF_HTTP_PASSWORD ;;
      azurerm:access_key) variable=ARM_ACCESS_KEY ;;
      azurerm:sas_token) variable=ARM_SAS_TOKEN ;;
      gcs:credentials) variable=GOOGLE_BACKEND_CREDENTIALS ;;
      gcs:encryption_key) variable=GOOGLE_ENCRYPTION_KEY ;;
      s3:sse_customer_key) variable=AWS_SSE_CUSTOMER_KEY ;;
      *) continue ;;
    esac
    export "$variable=${given#*=}"
  done
  for variable in $CREDENTIAL_VARIABLES; do
    [ -n "${!variable}" ] || warn "$variable is not set. The monolith's backend was given that credential; the new roots hold none."
  done
}

# Where `generate` did not know the partial configuration, the remote-state reads take it from variables.
share_location() {
  local variable setting given value
  for variable in $DECLARED; do
    setting=${variable#sibling_state_}
    [ "$setting" != "$variable" ] || continue
    for given in "${GIVEN_BACKEND[@]}"; do
      given=${given#-backend-config=}
      case $given in
        "$setting="*) value=${given#*=} ;;
        *=*) value='' ;;
        *) value=$(sed -n -E "s/^[[:space:]]*\"?$setting\"?[[:space:]]*[=:][[:space:]]*\"([^\"]*)\".*/\\1/p" "$given") ;;
      esac
      [ -z "$value" ] || export "TF_VAR_$variable=$value"
    done
  done
}

init_root() {
  local root=$1 setting options=()
  [ -d "$(directory_of "$root")" ] ||
    stop "There is no directory $(directory_of "$root")." "Check out the whole split. If the monolith has moved, pass --monolith DIR."
  if is_unit; then stage_unit "$root"; else prepare_data_directory "$root"; fi
  variables_for "$root"
  share_location
  [ -z "$BORROWED" ] || warn "${NAME[root]} lacks a file of values, which git ignores. Going on with the monolith's and those given here."
  for setting in "${BACKEND_CONFIG[@]}"; do
    case $setting in *=*) ;; *) (cd -P "$(directory_of "$root")" && [ -f "$setting" ]) || continue ;; esac
    options+=("-backend-config=$setting")
  done
  options+=("${UNIT_BACKEND[@]}" "${GIVEN_BACKEND[@]}")
  # What was meant for the monolith must not send a new root to the monolith's location.
  case "${GIVEN_BACKEND[*]} ${TF_CLI_ARGS_init:-}" in
    *-backend-config*) for setting in "${OWN_SETTINGS[@]}"; do options+=("-backend-config=$setting"); done ;;
  esac
  early_variables_for "$root" init
  find_prefixed_workspace "$root" "${options[@]}" "${VARIABLES[@]}"
  early_variables_for "$root" init
  ! engine_in "$root" init -input=false -no-color "${options[@]}" "${VARIABLES[@]}" || return 0
  if grep -q 'Backend configuration changed' "$TMP/errors"; then
    if [ "$root" -ne 0 ]; then
      # An earlier run had other options. This forgets them, and copies no state.
      engine_in "$root" init -input=false -no-color -reconfigure "${options[@]}" "${VARIABLES[@]}" || engine_failed "$root"
      return 0
    elif [ -n "$PLANNED_LINEAGE" ] && [ ${#GIVEN_BACKEND[@]} -eq 0 ]; then
      # It may have been given credentials that we do not store. Its lineage will show if it is the right state.
      ! engine_in 0 init -input=false -no-color "${VARIABLES[@]}" || return 0
    fi
    stop "${NAME[root]} was initialised with other backend settings than this run has." \
      "Make it forget them, which touches no state: rm $(quoted "$(directory_of "$root")/.terraform/terraform.tfstate")"
  fi
  engine_failed "$root"
}

# Reading a workspace that does not exist would create it.
workspace_exists() {
  case $BACKEND:${WORKSPACE[$1]} in cloud:* | remote:* | *:default) return 0 ;; esac
  early_variables_for "$1" workspace
  engine_in "$1" workspace list -no-color "${VARIABLES[@]}" || engine_failed "$1"
  cut -c 3- "$TMP/output" >"$TMP/workspaces" || stop "Could not write to $TMP."
  grep -qxF -e "${WORKSPACE[$1]}" "$TMP/workspaces"
}

# Leaves a new root in the workspace that holds its state. In any other, a plan would create everything again.
select_workspace() {
  [ "$BACKEND" != cloud ] && [ -z "$ENVIRONMENT" ] || return 0
  [ "${WORKSPACE[$1]}" != default ] || [ -f "$(directory_of "$1")/.terraform/environment" ] || return 0
  early_variables_for "$1" workspace
  engine_in "$1" workspace select -no-color "${VARIABLES[@]}" "${WORKSPACE[$1]}" || engine_failed "$1"
}
