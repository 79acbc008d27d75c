# shellcheck shell=bash disable=SC2034
# For a split of Terragrunt units. Terragrunt lays each unit out in its cache as it does before it runs the engine, and
# the engine is then run there directly, with what Terragrunt would pass it. So no hook of init or plan runs.
#
# For root N, UNIT[N] is its unit, STAGED[N] its place in the cache, and $TMP/unit.N.sh adds to the arrays of load_unit.

load_unit() {
  UNIT_OPTIONS=() UNIT_BACKEND=() UNIT_ENVIRONMENT=()
  # shellcheck source=/dev/null
  [ ! -f "$TMP/unit.$1.sh" ] || . "$TMP/unit.$1.sh"
}

# Gives this subshell the unit's environment. Only env can set a name that has a dash.
enter_unit() {
  local pair
  load_unit "$1"
  for pair in "${UNIT_ENVIRONMENT[@]}"; do
    case ${pair%%=*} in
      TF_CLI_ARGS*) ;;
      *[!A-Za-z0-9_]*) LAUNCH=(env "${LAUNCH[@]:1}" "$pair") ;;
      *) export "${pair?}" ;;
    esac
  done
}

# ask_terragrunt ROOT CONFIGURATION COMMAND [ARGUMENT]...: output goes to $TMP/output.
ask_terragrunt() {
  local root=$1 configuration=$2 command=$3 failed=''
  shift 3
  # shellcheck disable=SC2086
  (
    cd "${UNIT[root]}" && umask "$USER_UMASK" && unset TG_WORKING_DIR &&
      TG_TF_PATH=$ENGINE TG_NON_INTERACTIVE=true TG_NO_COLOR=true TG_LOG_LEVEL=error TG_LOG_CUSTOM_FORMAT=%msg \
        exec terragrunt $command --config "$configuration" "$@"
  ) </dev/null >"$TMP/output" 2>"$TMP/errors" || failed=1
  ! grep -q '^Error: ' "$TMP/errors" || failed=1
  [ -z "$failed" ] ||
    stop "terragrunt $command failed for ${NAME[root]}." "$(engine_errors brief)" \
      "The details may hold secrets, so they are left out. To see them: terragrunt render --working-dir $(quoted "${UNIT[root]}")"
}

# A run_cmd may print before the JSON does.
read_unit() {
  awk '/^\{/ { count = 0 } { lines[++count] = $0 } END { for (n = 1; n <= count; n++) print lines[n] }' <"$TMP/output" |
    PREFIX=$TMP/unit.$1 BUCKET_SETTINGS=$(cat "$SUPPORT/bucket-settings.txt") with_json "$SUPPORT/read-unit.awk" >>"$TMP/unit.$1.sh" ||
    unreadable "What Terragrunt says of ${NAME[$1]}"
}

stage_unit() {
  local root=$1 configuration other siblings=''
  command -v terragrunt >/dev/null || stop "This split is of Terragrunt units, and terragrunt is not on PATH."
  [ -f "${UNIT[root]}/terragrunt.hcl" ] || stop "There is no unit at ${UNIT[root]}." "Check out the whole split, and the old unit."
  UNIT[root]=$(cd -P "${UNIT[root]}" && pwd)
  configuration=${UNIT[root]}/terragrunt.hcl
  if [ "$root" -ne 0 ]; then
    # The other new units have no outputs yet, so read_inputs stands in for those dependencies.
    for other in $ROOTS; do siblings=$siblings/${UNIT[other]##*/}; done
    SIBLINGS=$siblings/ awk -f "$SUPPORT/without-siblings.awk" "$configuration" "$configuration" >"${UNIT[root]}/.statesplit-$$.hcl"
    configuration=${UNIT[root]}/.statesplit-$$.hcl
  fi
  ask_terragrunt "$root" "$configuration" exec -- awk -f "$SUPPORT/print-environment.awk"
  awk -f "$SUPPORT/print-environment.awk" | awk '!theirs { ours[$0]; next } /^UNIT_ENVIRONMENT/ && !($0 in ours)' - theirs=1 "$TMP/output" >"$TMP/unit.$root.sh"
  ask_terragrunt "$root" "$configuration" 'render --json'
  read_unit "$root"
  ask_terragrunt "$root" "$configuration" 'info print'
  read_unit "$root"
  [ "$root" -eq 0 ] || rm "$configuration"
  UNIT_DIRECTORY=''
  load_unit "$root"
  [ -d "$UNIT_DIRECTORY" ] || unreadable "What Terragrunt says of ${NAME[root]}"
  STAGED[root]=$UNIT_DIRECTORY
  # To be masked in the engine's errors.
  printf '%s\n' "${UNIT_ENVIRONMENT[@]#*=}" "${UNIT_OPTIONS[@]#-var=*=}" >"$TMP/unit.$root.tfvars"
}

# The command by which the operator runs the engine in a unit.
unit_by_hand() { echo "terragrunt run --working-dir $(quoted "${UNIT[$1]}") -- $2"; }

clean_units() {
  local root
  for root in $ROOTS; do
    rm -f "${UNIT[root]}/.statesplit-$$.hcl"
    [ -z "${STAGED[root]}" ] || remove_scratch "$(copy_of "$root")"
  done
}
