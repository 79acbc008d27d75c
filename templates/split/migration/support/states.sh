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
# A new root's state may hold a fence too, in the phase `reserved` or `rolled-back`.
# CHANGES are the fingerprints of what the monolith planned under --allow-existing-changes.

PHASE=unread LINEAGES=- CHANGES=- PUSHING='' PUSHED=' '
FENCES="terraform_data.this_state_was_split terraform_data.this_split_was_rolled_back terraform_data.$KEPT_FENCE"
FENCES="$FENCES terraform_data.this_state_is_reserved"

with_plan() { TABLES=$TABLES PLANNED=$PLANNED LC_ALL=C awk -f "$SUPPORT/units.awk" -f "$SUPPORT/$1.awk"; }
# with_json PROGRAM: reads JSON from standard input.
with_json() {
  LC_ALL=C tr -d '\n' | LC_ALL=C fold -b -w 4096 |
    TABLES=$TABLES PLANNED='' LC_ALL=C awk -f "$SUPPORT/json.awk" -f "$SUPPORT/units.awk" -f "$1"
}
rows_awk() { LC_ALL=C awk -F '\t' "$@"; }
sorted() { LC_ALL=C TMPDIR=$TMP sort "$@"; }

# read_state FILE PREFIX
read_state() {
  HEAD=$2.head FENCE=$2.fence FENCES=$FENCES with_json "$SUPPORT/read-state.awk" <"$1" >"$2.rows"
}

# member PREFIX NAME: a top-level value of a state, as JSON.
member() { sed -n "s/^$2"$'\t'"//p" "$1.head"; }
lineage_of() { member "$TMP/$1" lineage | tr -cd 'A-Za-z0-9-'; }
# It differs after any write.
revision_of() { echo "$(lineage_of "$1") $(member "$TMP/$1" serial)"; }

# These take a file of rows.
objects_in() { LC_ALL=C cut -f 1-4 <"$1"; }
count_instances() { objects_in "$1" | rows_awk '$3 == "managed" { n++ } END { print n + 0 }'; }
addresses_in() { objects_in "$1" | rows_awk '$3 == "managed" { print $1 }' | sorted -u; }
contents_of() { LC_ALL=C cut -f 1-3,9 <"$1" | LC_ALL=C sed $'/^[^\t]*\t[^\t]*\tdata\t/d' | sorted; }

# missing_from ROOT HELD WANTED: the rows in WANTED whose objects are not in HELD, which is a state of that root.
missing_from() {
  objects_in "$2" >"$TMP/objects"
  objects_in "$3" | ROOT=$1 HELD=$TMP/objects with_plan missing >"$TMP/numbers"
  [ ! -s "$TMP/numbers" ] || rows_awk '!rows { missing[$1] } rows && FNR in missing' "$TMP/numbers" rows=1 "$3"
}

# own_dependencies ROWS: writes them to $TMP/own.rows, without their dependencies on what is in another state.
own_dependencies() { rows_awk -f "$SUPPORT/dependencies.awk" "$1" second=1 "$1" >"$TMP/own.rows"; }

# True when two files of rows hold the same instances, with the same attributes.
same_instances() {
  { contents_of "$1" >"$TMP/left" && contents_of "$2" >"$TMP/right"; } || stop "Could not write to $TMP. Is the disk full?"
  cmp -s "$TMP/left" "$TMP/right"
}

unreadable() {
  stop "$1 could not be read: the engine's output is not one whole JSON object." \
    "Is the disk full? If a wrapper adds text to that output, name the engine itself in STATESPLIT_ENGINE."
}

pull_state() {
  local root=$1
  case $PUSHED in *" $root "*) ;; *) workspace_exists "$root" || { : >"$TMP/output" && root=''; } ;; esac
  if [ -n "$root" ]; then
    early_variables_for "$root" state
    engine_in "$root" state pull -no-color "${VARIABLES[@]}" || engine_failed "$root" "$(backup_hint "$root")"
  fi
  [ -s "$TMP/output" ] || [ ! -s "$TMP/$1.head" ] || [ -z "$(lineage_of "$1")" ] ||
    stop "The state of ${NAME[$1]} was there a moment ago, and now reads as nothing." "$(backup_hint "$1")"
  mv "$TMP/output" "$TMP/$1.json"
  read_state "$TMP/$1.json" "$TMP/$1" || unreadable "The state of ${NAME[$1]}"
  [ "$1" -ne 0 ] || read_record
}

read_record() {
  local format owner
  PHASE=whole LINEAGES=- CHANGES=-
  [ -s "$TMP/0.fence" ] || return 0
  read -r format PHASE owner _ LINEAGES CHANGES <"$TMP/0.fence"
  [ "$format" != statesplit-1 ] || [ "$owner" != "$SPLIT" ] || [ "$PHASE" = rolled-back ] || [ "$PHASE" = reserved ] || return 0
  PHASE=foreign NEXT="the migrate.sh or rollback.sh of that split"
  stop "The monolith's state is fenced by another split than this one."
}

# Tells the backups of this state from those of the others that the same code has.
backup_name() { printf '%s' "${ENVIRONMENT:-${WORKSPACE[0]}}"; }

# A local state is rewritten in place, so a crash or a full disk can leave it cut short.
backup_hint() {
  local file newest=''
  [ "$BACKEND" = local ] || return 0
  for file in "$WORK"/backups/????????T??????Z-??????-"$(backup_name)"/"${FILE_NAME[$1]}.tfstate"; do [ ! -f "$file" ] || newest=$file; done
  [ -z "$newest" ] || echo "If its file is damaged, copy back the .backup file beside it. An older copy is $newest"
}

back_up() {
  local root
  BACKUPS=$WORK/backups/$RUN-$(backup_name)
  mkdir -p "$BACKUPS"
  for root in 0 $LEAVING; do
    [ ! -s "$TMP/$root.rows" ] || cp "$TMP/$root.json" "$BACKUPS/${FILE_NAME[root]}.tfstate"
  done
  note "Backed up to $BACKUPS"
}

# Stopping now is better than filling the disk in the middle of a push.
check_disk_space() {
  local needed free
  needed=$(($(cat "$TMP"/[0-9]*.json | wc -c) * 24 / 1024 + 256))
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
    reserved:*) LINEAGES=- CHANGES=- fence_entry this_state_is_reserved run_migrate_sh_first_do_not_apply_here "$1" ;;
    # The kept root declares this one, so it can plan while the old code cannot.
    published:?* | split:?*) fence_entry "$KEPT_FENCE" "$KEPT_ALIAS" "$1" ;;
    *) fence_entry this_state_was_split see_the_new_roots_do_not_apply_here "$1" ;;
  esac
}

# The same, for the state in which a root can plan.
fence_of() { if [ "$1" = "$KEPT" ]; then fence_for published; else fence_for none; fi; }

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

# push_state ROOT ROWS [HEAD]: replaces the state that was last pulled, with the fence last chosen.
# The serial is exactly one higher, so the engine refuses if anyone has written since. What counts is what can be
# read back afterwards: a push can land and still report failure.
push_state() {
  local root=$1 head=${3:-$TMP/0.head} lineage serial before status=0
  if [ "$root" -ne 0 ] && [ -z "$3" ]; then
    bare_head
    head=$TMP/bare.head
  fi
  lineage=$(member "$TMP/$root" lineage) serial=$(member "$TMP/$root" serial)
  before=$(revision_of "$root")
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
  if [ "$(cat "$TMP/$root.fence")" = "$RECORD" ] && same_instances "$TMP/pushed.rows" "$TMP/$root.rows" &&
    { [ "$status" -eq 0 ] || [ "$(revision_of "$root")" != "$before" ]; }; then
    [ "$status" -eq 0 ] || warn "The push to ${NAME[root]} reported failure, but it landed."
    return 0
  fi
  mv "$TMP/push.errors" "$TMP/errors"
  LAST_COMMAND='state push'
  stop_if_locked "$root"
  if [ "$(revision_of "$root")" != "$before" ]; then
    stop "Someone else wrote the state of ${NAME[root]} while this script ran. Nothing of theirs was overwritten." \
      "$(engine_errors)" "Make sure that their apply, or their run of these scripts, has ended."
  fi
  engine_failed "$root"
}

# copy_secret_files ROOT: files that a provider wrote and that hold secrets were not generated. Without them the
# plan would create them.
copy_secret_files() {
  local file target monolith
  monolith=$(directory_of 0)
  settings_of "$1"
  for file in "${SECRET_FILES[@]}"; do
    target=$(working_directory "$1")/$file
    [ -f "$monolith/$file" ] && [ ! "$monolith/$file" -ef "$target" ] || continue
    [ "$PHASE" = whole ] || [ ! -e "$target" ] || continue
    (umask "$USER_UMASK" && mkdir -p "${target%/*}")
    rm -f "$target"
    cp -p "$monolith/$file" "$target"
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
  run_locally
  choose_workspace
  share_credentials
  for root in 0 $ROOTS; do
    note "Initialising ${NAME[root]}"
    init_root "$root"
  done
}
