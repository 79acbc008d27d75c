# shellcheck shell=bash disable=SC2034
# What is particular to HCP Terraform and Terraform Enterprise: the `cloud` block and the `remote` backend.

is_hosted() { case $BACKEND in cloud | remote) ;; *) return 1 ;; esac }

# Every plan runs here, whatever a workspace's execution mode: a remote run gives no plan to read, and has no local copies.
run_locally() { ! is_hosted || export TF_FORCE_LOCAL_BACKEND=1; }

hint_at_local_runs() {
  ! is_hosted || echo "The plans run on this machine, without the workspace's variables. Give those with --var-file and in the environment."
}

# find_prefixed_workspace ROOT INIT_OPTION...: with a prefix, init fails for a workspace that is missing, or creates it.
# A new root's is created, as the engine does itself where the block has a name.
find_prefixed_workspace() {
  local root=$1 workspace=${WORKSPACE[$1]}
  shift
  [ "$BACKEND" = remote ] && [ "$workspace" != default ] || return 0
  WORKSPACE[root]=default
  # The next init may stop before it installs the providers, and without those in the lock file no command runs.
  engine_in "$root" init -backend=false -input=false -no-color "$@" || :
  # This records the backend, even if it then cannot choose a workspace.
  engine_in "$root" init -input=false -no-color "$@" || :
  WORKSPACE[root]=$workspace
  early_variables_for "$root" workspace
  # The init that follows says why.
  engine_in "$root" workspace list -no-color "${VARIABLES[@]}" || return 0
  ! cut -c 3- "$TMP/output" | grep -xF -e "$workspace" >/dev/null || return 0
  [ "$root" -ne 0 ] && [ "$root" != "$KEPT" ] || stop "The monolith has no workspace $workspace." "Check --workspace."
  note "Creating its workspace, ${LOCATION[root]}"
  engine_in "$root" workspace new -no-color "${VARIABLES[@]}" "$workspace" || engine_failed "$root"
}

# Finds out now what would make the service refuse a push.
check_pushes() {
  local root
  is_hosted || return 0
  for root in 0 $LEAVING; do
    # This asks for the lock and compares versions, as a push does. It then fails, since nothing has that address.
    early_variables_for "$root" state
    ! engine_in "$root" state rm -dry-run -no-color "-lock-timeout=$LOCK_TIMEOUT" "${VARIABLES[@]}" terraform_data.statesplit_probe || continue
    stop_if_locked "$root"
    ! grep -qi '^Error: .*version' "$TMP/errors" ||
      stop "The workspace of ${NAME[root]} (${LOCATION[root]}) is set to another version of the engine, and would refuse its state." \
        "$(engine_errors)" "Run this with that version, or change the workspace's setting."
  done
  [ "$BACKEND:$PHASE" = cloud:whole ] || return 0
  # A push there decodes every object, as this does.
  early_variables_for 0 show
  engine_in 0 show -json -no-color "${VARIABLES[@]}" ||
    stop "The providers cannot decode the monolith's state, so the service would refuse it." "$(engine_errors brief)" \
      "After a provider's upgrade, store the objects in their new form: $(by_hand 0 'apply -refresh-only')"
}
