# shellcheck shell=bash disable=SC2034,SC2153
# The states of the new roots: whose they are, reserving them, and counting what they hold.

# Sets STANDING to what a new root's state is:
#   vacant     nothing, or only the fence of a reservation or a rollback
#   ours       what this migration pushed, whatever has been applied to it since
#   unrelated  none of the monolith's objects
#   doubtful   some of them
judge_destination() {
  local root=$1 lineage phase='' outputs
  lineage=$(lineage_of "$root") outputs=$(member "$TMP/$root" outputs)
  [ ! -s "$TMP/$root.fence" ] || read -r _ phase _ <"$TMP/$root.fence"
  if [ -n "$phase" ] && [ "$phase" != rolled-back ] && [ "$phase" != reserved ]; then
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

# For a destination that holds a state before the migration has begun.
refuse_occupied() {
  local root=$1 held
  held="${LOCATION[root]}, where ${NAME[root]} is to go, already holds a state ($(counted "$(count_instances "$TMP/$root.rows")" instance))."
  objects_in "$TMP/share.$root" >"$TMP/objects"
  objects_in "$TMP/$root.rows" | ROOT=$root HELD=$TMP/objects with_plan duplicates >"$TMP/differences"
  [ -s "$TMP/differences" ] || refuse "$held" \
    "Nothing is ever overwritten. Give ${NAME[root]} another location, under \`backend\` in the rules, and generate again."
  refuse "$held" "It was applied before the migration, so duplicates of the monolith's objects exist:" \
    "$(excerpt "$TMP/differences")" \
    "Stop whatever applies ${NAME[root]}. There, \`state rm\` each that may be the same object: destroying it would destroy the monolith's." \
    "Then destroy the others, which nothing of the monolith uses. Then keep it from happening again: migrate.sh --reserve"
}

is_reserved() { grep -q '^statesplit-1 reserved ' "$TMP/$1.fence"; }

# Fences the vacant states that have no fence yet.
reserve() {
  local root
  : >"$TMP/none.rows"
  for root in $UNPUBLISHED; do
    [ ! -s "$TMP/$root.fence" ] || continue
    note "Reserving ${LOCATION[root]} for ${NAME[root]}"
    fence_for reserved
    push_state "$root" "$TMP/none.rows"
  done
}

# Refuses unless the state that was last pulled holds every object of the root's share.
require_share() {
  missing_from "$1" "$TMP/$1.rows" "$TMP/share.$1" >"$TMP/missing.rows"
  [ -s "$TMP/missing.rows" ] || return 0
  addresses_in "$TMP/missing.rows" >"$TMP/differences"
  NEXT="$(command_for rollback.sh), which keeps the monolith's copies, then $(command_for migrate.sh)"
  refuse "The state of ${NAME[$1]} no longer holds these instances, so the monolith keeps all of its own:" "$(excerpt "$TMP/differences")"
}

# This comes just before every removal from the monolith's state. Nothing else can stand in for it.
count_destinations() {
  local root
  for root in $LEAVING; do
    pull_state "$root"
    judge_destination "$root"
    [ "$STANDING" = ours ] || [ ! -s "$TMP/share.$root" ] ||
      stop "Someone else wrote the state of ${NAME[root]} while this script ran."
    require_share "$root"
  done
}
