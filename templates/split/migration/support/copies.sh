# shellcheck shell=bash disable=SC2034,SC2153
# Local copies of the new roots. A refresh drops every object that the provider cannot see, so it runs only here,
# and never on a live state. These functions need ON_COPY to be set.
#
# For root N, $TMP/copy.N.rows and copy.N.head are the copy's state after its last refresh, with every object that
# it started with. Those that had to be put back are in $TMP/unseen.N.rows.

# Beside the root, so that its relative paths reach the same files.
copy_of() { printf '%s' "$(dirname "$(directory_of "$1")")/.statesplit-copy.${NAME[$1]}.$$"; }

copy_code() {
  local root=$1 copy entry
  copy=$(copy_of "$root")
  mkdir -p "$copy/.terraform"
  for entry in "$(directory_of "$root")"/{*,.[!.]*}; do
    case ${entry##*/} in .terraform | .terragrunt-cache | .git | .gitignore | terraform.tfstate* | .terraform.tfstate*) continue ;; esac
    # init may write the lock file, which must not happen through a link.
    case ${entry##*/} in .terraform.lock.hcl) cp "$entry" "$copy" ;; *) [ ! -e "$entry" ] || cp -RP "$entry" "$copy" ;; esac
  done
  # The states themselves stay in the private folder.
  ln -s "$TMP/states" "$copy/.terraform/states"
  echo '*' >"$copy/.gitignore"
  entry=$(directory_of "$root")/.terraform/modules
  [ ! -d "$entry" ] || cp -RP "$entry" "$copy/.terraform"
  copy_secret_files "$root"
}

# Overrides apply in the order of their names. One of the root's own must not bring the real backend back.
override_file() {
  local file last='' LC_ALL=C
  for file in "$(directory_of "$1")"/*override.*; do [ ! -f "$file" ] || last=${file##*/}; done
  printf '%s' "$(copy_of "$1")/$last~statesplit_override.tf"
}

local_backend() {
  cat <<TEXT
terraform {
  backend "local" {
    path          = ".terraform/states/$1/default/terraform.tfstate"
    workspace_dir = ".terraform/states/$1"
  }
}
TEXT
}

providers_in() { (cd "$1/.terraform/providers" 2>/dev/null && echo ./*/*/*) || :; }

# Links the providers that the root and the monolith have installed. The monolith has those that only the state names.
init_copy() {
  local root=$1 data options=()
  for data in "$(directory_of "$root")/.terraform" "$(cd -P "$(directory_of 0)" && absolute "${TF_DATA_DIR:-.terraform}")"; do
    [ ! -d "$data/providers" ] || options+=("-plugin-dir=$data/providers")
  done
  early_variables_for "$root" init
  engine_in "$root" init -input=false -no-color "${options[@]}" "${VARIABLES[@]}" || engine_failed "$root"
}

is_encrypted() { [ "$ENGINE_KIND" = tofu ] && [ -n "$ENCRYPTED$TF_ENCRYPTION" ]; }

# make_copy ROOT ROWS [READS]: a copy that holds these rows, and reads the copies of the roots before it.
make_copy() {
  local root=$1 folder=$TMP/states/$1/${WORKSPACE[$1]} reads=${3:-$SUPPORT/reads/${NAME[$1]}.hcl}
  mkdir -p "$folder"
  ln -s "$folder/terraform.tfstate" "$TMP/states/$root.tfstate"
  copy_code "$root"
  local_backend "$root" >"$(override_file "$root")"
  [ ! -f "$reads" ] || cat "$reads" >>"$(override_file "$root")"
  cp "$2" "$TMP/start.$root.rows"
  bare_head
  fence_of "$root"
  write_state "$2" "$TMP/bare.head" "$(new_lineage)" 1 "$TMP/push.tfstate"
  if is_encrypted; then
    # Only the engine can encrypt it, and only after an init.
    init_copy "$root"
    early_variables_for "$root" state
    engine_in "$root" state push -no-color "${VARIABLES[@]}" "$TMP/push.tfstate" || engine_failed "$root"
  else
    mv "$TMP/push.tfstate" "$folder/terraform.tfstate"
  fi
  init_copy "$root"
}

# refresh_copy ROOT [OPTION]...: writes the copy's outputs and carries out its `moved` blocks. It cannot change infrastructure.
refresh_copy() {
  local root=$1 state=$TMP/states/$1.tfstate
  shift
  variables_for "$root"
  # OpenTofu 1.11.5 takes an ephemeral resource for a change. The older command only reads too, and makes no such check.
  engine_in "$root" apply -refresh-only -auto-approve -input=false -no-color "$@" "${VARIABLES[@]}" ||
    { [ "$ENGINE_KIND" = tofu ] && engine_in "$root" refresh -input=false -no-color "$@" "${VARIABLES[@]}"; } ||
    engine_failed "$root"
  if is_encrypted; then
    early_variables_for "$root" state
    engine_in "$root" state pull -no-color "${VARIABLES[@]}" || engine_failed "$root"
    state=$TMP/output
  fi
  { [ -s "$state" ] && read_state "$state" "$TMP/copy.$root"; } || unreadable "The state of the copy of ${NAME[root]}"
  missing_from "$root" "$TMP/copy.$root.rows" "$TMP/start.$root.rows" >"$TMP/unseen.$root.rows"
  cat "$TMP/unseen.$root.rows" >>"$TMP/copy.$root.rows"
}

warn_of_unseen() {
  [ -s "$TMP/unseen.$1.rows" ] || return 0
  addresses_in "$TMP/unseen.$1.rows" >"$TMP/differences"
  warn "The providers of ${NAME[$1]} do not see these objects. They stay in its state. Are the account and the region right?"
  say "$(excerpt "$TMP/differences" | sed 's/^/      /')"
}

# Has a copy read the real states of the roots before it, so that its own state names no temporary file.
read_live_states() {
  local root=$1 read targets=()
  settings_of "$root"
  for read in $READS; do targets+=("-target=data.terraform_remote_state.$read"); done
  [ ${#targets[@]} -gt 0 ] || return 0
  local_backend "$root" >"$(override_file "$root")"
  refresh_copy "$root" "${targets[@]}"
}
