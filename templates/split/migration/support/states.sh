# shellcheck shell=bash disable=SC2034
# Reading, judging and writing states. For root N, $TMP/N.json is the state as last pulled, and N.rows,
# N.head and N.fence are what read-state.awk makes of it.
#
# The scripts keep no progress file. The monolith's fence is the record, in its id:
#   statesplit-1 PHASE SPLIT RUN LINEAGES CHANGES
# PHASE is one of
#   moving     the monolith holds everything; new states may have been pushed
#   published  every new state was read back, and LINEAGES says which they are
#   split      the migration is complete
#   returning  a rollback is under way, and the monolith holds everything again
# CHANGES are the fingerprints of what the monolith planned under --allow-existing-changes.

PHASE=unread LINEAGES=- CHANGES=- PUSHING='' PUSHED=' '
FENCES="terraform_data.this_state_was_split terraform_data.this_split_was_rolled_back terraform_data.$KEPT_FENCE"

with_plan() { TABLES=$SUPPORT PLANNED=$PLANNED LC_ALL=C awk -f "$SUPPORT/units.awk" -f "$SUPPORT/$1.awk"; }
rows_awk() { LC_ALL=C awk -F '\t' "$@"; }
sorted() { LC_ALL=C TMPDIR=$TMP sort "$@"; }

# read_state FILE PREFIX
read_state() {
  HEAD=$2.head FENCE=$2.fence FENCES=$FENCES LC_ALL=C awk -f "$SUPPORT/read-state.awk" <"$1" >"$2.rows"
}

# member PREFIX NAME: a top-level value of a state, as JSON.
member() { sed -n "s/^$2"$'\t'"//p" "$1.head"; }
lineage_of() { member "$TMP/$1" lineage | tr -cd 'A-Za-z0-9-'; }

# These take a file of rows.
count_instances() { rows_awk '$3 == "managed" { n++ } END { print n + 0 }' <"$1"; }
addresses_in() { rows_awk '$3 == "managed" { print $1 }' <"$1" | sorted -u; }
contents_of() { rows_awk '$3 == "managed" { print $1 FS $2 FS $9 }' <"$1" | sorted; }

# True when two files of rows hold the same instances, with the same attributes.
same_instances() {
  { contents_of "$1" >"$TMP/left" && contents_of "$2" >"$TMP/right"; } || stop "Could not write to $TMP. Is the disk full?"
  cmp -s "$TMP/left" "$TMP/right"
}

pull_state() {
  local root=$1
  case $PUSHED in *" $root "*) ;; *) workspace_exists "$root" || { : >"$TMP/output" && root=''; } ;; esac
  if [ -n "$root" ]; then
    early_variables_for "$root" state
    engine_in "$root" state pull -no-color "${VARIABLES[@]}" || engine_failed "$root" "$(backup_hint "$root")"
  fi
  mv "$TMP/output" "$TMP/$1.json"
  read_state "$TMP/$1.json" "$TMP/$1" || stop "The state of ${NAME[$1]} could not be read to its end. Is the disk full?"
  [ "$1" -ne 0 ] || read_record
}

read_record() {
  local format owner
  PHASE=whole LINEAGES=- CHANGES=-
  [ -s "$TMP/0.fence" ] || return 0
  read -r format PHASE owner _ LINEAGES CHANGES <"$TMP/0.fence"
  [ "$format" != statesplit-1 ] || [ "$owner" != "$SPLIT" ] || [ "$PHASE" = rolled-back ] || return 0
  PHASE=foreign NEXT="the migrate.sh or rollback.sh of that split"
  stop "The monolith's state is fenced by another split than this one."
}

# A local state is rewritten in place, so a crash or a full disk can leave it cut short.
backup_hint() {
  local file newest=''
  [ "$BACKEND" = local ] || return 0
  for file in "$WORK"/backups/*/"${FILE_NAME[$1]}.tfstate"; do [ ! -f "$file" ] || newest=$file; done
  [ -z "$newest" ] || echo "If its file is damaged, copy back the .backup file beside it. An older copy is $newest"
}

back_up() {
  local root
  BACKUPS=$WORK/backups/$RUN-${WORKSPACE[0]}
  mkdir -p "$BACKUPS"
  for root in 0 $LEAVING; do
    [ ! -s "$TMP/$root.rows" ] || cp "$TMP/$root.json" "$BACKUPS/${FILE_NAME[root]}.tfstate"
  done
  note "Backed up to $BACKUPS"
}

# Stopping now is better than filling the disk in the middle of a push.
check_disk_space() {
  local needed free
  needed=$(($(cat "$TMP"/[0-9]*.json | wc -c) * 12 / 1024 + 256))
  free=$(df -Pk "$TMP" | awk 'NR == 2 { for (n = 2; n <= NF; n++) if ($n ~ /%$/) { print $(n - 1); exit } }')
  [ "${free:-$needed}" -ge "$needed" ] || stop "The disk of $WORK is too full: $free kB are free, and $needed are needed."
}

check_lineage() {
  [ -s "$TMP/0.rows" ] || [ -s "$TMP/0.fence" ] ||
    stop "The monolith has no state at ${LOCATION[0]}." "$(backup_hint 0)" \
      "Check the workspace, the backend settings and the credentials. A state given as --state must be pushed there first."
  [ -z "$PLANNED_LINEAGE" ] || [ "$(lineage_of 0)" = "$PLANNED_LINEAGE" ] ||
    refuse "The monolith's state is not the one that was planned: its lineage is $(lineage_of 0), not $PLANNED_LINEAGE." \
      "Check the workspace and the backend settings, or run statesplit generate on this state."
}

# Deals the monolith's rows out to $TMP/share.N, and lists the moves that this takes in $TMP/moves.
share_out() {
  local root
  for root in 0 $ROOTS; do : >"$TMP/share.$root"; done
  PREFIX=$TMP/share with_plan place <"$TMP/0.rows" | sorted -n >"$TMP/moves"
}

# True while the monolith's state holds the instances of every new root. With a kept root it lets go of them early.
monolith_holds_all() { case $PHASE in whole | moving | returning) ;; published) [ -z "$KEPT" ] ;; *) return 1 ;; esac }

# Sets STANDING to what a new root's state is:
#   vacant     nothing, or only the fence of a rollback
#   ours       what this migration pushed, whatever has been applied to it since
#   unrelated  none of the monolith's objects
#   doubtful   some of them
judge_destination() {
  local root=$1 lineage phase='' outputs
  lineage=$(lineage_of "$root") outputs=$(member "$TMP/$root" outputs)
  [ ! -s "$TMP/$root.fence" ] || read -r _ phase _ <"$TMP/$root.fence"
  if [ -n "$phase" ] && [ "$phase" != rolled-back ]; then
    refuse "The state of ${NAME[root]} (${LOCATION[root]}) is the fenced state of a monolith." \
      "If ${NAME[root]} was split in turn, roll that split back first. Otherwise check its backend settings."
  elif [ -z "$phase" ] && [ -n "$lineage" ] && [[ ,$LINEAGES, == *",$root=$lineage,"* ]]; then
    STANDING=ours
  elif [ ! -s "$TMP/$root.rows" ] && [ ${#outputs} -le 4 ]; then
    STANDING=vacant
  elif [ "$PHASE" != whole ] && [ -z "$phase" ] && is_accepted "$root"; then
    STANDING=ours
  elif [ "$PHASE" != whole ] && [ -z "$phase" ] && monolith_holds_all && same_instances "$TMP/$root.rows" "$TMP/share.$root"; then
    STANDING=ours
  elif rows_awk '$3 != "managed" { next } { object = $4 == "" ? $1 : $4 }
      !theirs { ours[object] } theirs && object in ours { exit 1 }' "$TMP/share.$root" theirs=1 "$TMP/$root.rows"; then
    STANDING=unrelated
  else
    STANDING=doubtful
  fi
}

# fence_entry NAME ALIAS PHASE: a state entry on a provider alias that the old code does not declare.
fence_entry() {
  local value='{"value":"migrated","type":"string"}'
  RECORD="statesplit-1 $3 $SPLIT $RUN $LINEAGES $CHANGES"
  ENTRY='{"mode":"managed","type":"terraform_data","name":"'$1'",'
  ENTRY=$ENTRY'"provider":"provider[\"terraform.io/builtin/terraform\"].'$2'","instances":[{"schema_version":0,'
  ENTRY=$ENTRY'"attributes":{"id":"'$RECORD'","input":'$value',"output":'$value',"triggers_replace":null}}]}'
}

# fence_for PHASE, or none: chooses the entry that the next state written will hold.
fence_for() {
  case $1:$KEPT in
    none:*) ENTRY='' RECORD='' ;;
    rolled-back:*) LINEAGES=- CHANGES=- fence_entry this_split_was_rolled_back use_the_monolith_do_not_apply_here "$1" ;;
    # The kept root declares this one, so it can plan while the old code cannot.
    published:?* | split:?*) fence_entry "$KEPT_FENCE" "$KEPT_ALIAS" "$1" ;;
    *) fence_entry this_state_was_split see_the_new_roots_do_not_apply_here "$1" ;;
  esac
}

# write_state ROWS HEAD LINEAGE SERIAL FILE: with the fence last chosen. The result is read again as a check.
write_state() {
  printf '%s' "$ENTRY" >"$TMP/entry"
  HEAD=$2 LINEAGE=$3 SERIAL=$4 ENTRY=$TMP/entry LC_ALL=C awk -f "$SUPPORT/write-state.awk" <"$1" >"$5"
  { read_state "$5" "$TMP/written" && cmp -s "$1" "$TMP/written.rows"; } ||
    stop "A state did not read back as it was written to $TMP. Is the disk full?"
}

new_lineage() { random_hex 16 | sed -E 's/(.{8})(.{4}).(.{3}).(.{3})(.*)/"\1-\2-4\3-a\4-\5"/'; }

# The head of a state that has no outputs yet.
bare_head() { printf 'terraform_version\t%s\noutputs\t{}\n' "$(member "$TMP/0" terraform_version)" >"$TMP/bare.head"; }

# push_state ROOT ROWS [without-outputs]: replaces the state that was last pulled, with the fence last chosen.
# The serial is exactly one higher, so the engine refuses if anyone has written since. What counts is what can be
# read back afterwards: a push can land and still report failure.
push_state() {
  local root=$1 head=$TMP/0.head lineage serial status=0
  if [ "$root" -ne 0 ] || [ -n "$3" ]; then
    bare_head
    head=$TMP/bare.head
  fi
  lineage=$(member "$TMP/$root" lineage) serial=$(member "$TMP/$root" serial)
  [ ${#lineage} -gt 2 ] || lineage=$(new_lineage)
  cp "$2" "$TMP/pushed.rows"
  write_state "$TMP/pushed.rows" "$head" "$lineage" $((serial + 1)) "$TMP/push.tfstate"

  PUSHING=${NAME[root]}
  early_variables_for "$root" state
  engine_in "$root" state push -no-color "-lock-timeout=$LOCK_TIMEOUT" "${VARIABLES[@]}" "$TMP/push.tfstate" || status=$?
  mv "$TMP/errors" "$TMP/push.errors"
  [ "$status" -ne 0 ] || PUSHED="$PUSHED$root "
  pull_state "$root"
  PUSHING=''
  if [ "$(cat "$TMP/$root.fence")" = "$RECORD" ] && same_instances "$TMP/pushed.rows" "$TMP/$root.rows"; then
    [ "$status" -eq 0 ] || warn "The push to ${NAME[root]} reported failure, but it landed."
    return 0
  fi
  mv "$TMP/push.errors" "$TMP/errors"
  LAST_COMMAND='state push'
  if [ "$status" -eq 0 ] || grep -Eq 'cannot (import|overwrite)' "$TMP/errors"; then
    stop "Someone else wrote the state of ${NAME[root]} while this script ran. Nothing of theirs was overwritten." \
      "$(engine_errors)" "Make sure that their apply, or their run of these scripts, has ended."
  fi
  engine_failed "$root"
}

refresh_only() {
  variables_for "$1"
  engine_in "$1" apply -refresh-only -auto-approve -input=false -no-color "-lock-timeout=$LOCK_TIMEOUT" "${VARIABLES[@]}" &&
    return 0
  # OpenTofu 1.11.5 takes an ephemeral resource for a change. The older command only reads too, and makes no such check.
  grep -q 'Invalid refresh-only plan' "$TMP/errors" &&
    engine_in "$1" refresh -input=false -no-color "-lock-timeout=$LOCK_TIMEOUT" "${VARIABLES[@]}"
}

# Writes a root's outputs and carries out its `moved` blocks. It cannot change infrastructure.
write_outputs() {
  local holder=$1
  ! refresh_only "$1" || return 0
  grep -q 'non-applyable plan' "$TMP/errors" || engine_failed "$1"
  # Terraform refuses a refresh that only removes outputs. So they all go, and it writes the right ones again.
  [ "$1" != "$KEPT" ] || holder=0
  pull_state "$holder"
  if [ "$holder" -eq 0 ] && [ "$PHASE" != whole ]; then fence_for "$PHASE"; else fence_for none; fi
  push_state "$holder" "$TMP/$holder.rows" without-outputs
  refresh_only "$1" || engine_failed "$1"
}

# Files that a provider wrote and that hold secrets were not generated. Without them the plan would create them.
copy_secret_files() {
  local root file target
  for root in $ROOTS; do
    settings_of "$root"
    for file in "${SECRET_FILES[@]}"; do
      target=$(directory_of "$root")/$file
      [ -f "$MONOLITH/$file" ] && [ ! "$MONOLITH/$file" -ef "$target" ] || continue
      [ "$PHASE" = whole ] || [ ! -e "$target" ] || continue
      (umask "$USER_UMASK" && mkdir -p "${target%/*}")
      rm -f "$target"
      cp -p "$MONOLITH/$file" "$target"
    done
  done
}

# Says who owns the instances, and what to run next.
tell_standing() {
  local migrate rollback
  migrate=$(command_for migrate.sh) rollback=$(command_for rollback.sh)
  case $PHASE in
    unread | foreign) say "This run has changed no state." ;;
    whole) say "The monolith is not fenced, and its state is the one in use." ;;
    moving) say "The monolith is fenced, so its code cannot be applied. It still holds every instance." ;;
    published)
      say "The monolith is fenced, and the new states hold every instance. Not every new root is proven to plan clean."
      ;;
    split) say "The monolith is retired: the new roots own the instances." ;;
    returning) say "A rollback is under way. The monolith holds every instance again, and is still fenced." ;;
  esac
  [ -z "$PUSHING" ] || say "That was before a push to $PUSHING, which may have landed. Either way is safe, and the next run finds out."
  case ${NEXT:+given}:$PHASE:$SCRIPT in
    given:*) say "Next: $NEXT" ;;
    :moving:migrate.sh | :published:migrate.sh)
      say "Next, to go on: $migrate"
      say "Or, to go back: $rollback"
      ;;
    :returning:* | *:rollback.sh) say "Next: $rollback" ;;
    *) say "Next: $migrate" ;;
  esac
}

# What both scripts do first.
open_roots() {
  local root
  find_engine
  choose_workspace
  share_credentials
  for root in 0 $ROOTS; do
    note "Initialising ${NAME[root]}"
    init_root "$root"
  done
}
