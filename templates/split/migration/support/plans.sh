# shellcheck shell=bash disable=SC2034
# Planning a root. The verdict comes from the plan's JSON alone: wrappers change exit codes, and prose changes.

# plan_root ROOT [OPTION]: writes to $TMP/changes what read-plan.awk finds.
plan_root() {
  local root=$1
  shift
  variables_for "$root"
  engine_in "$root" plan -input=false -no-color "-lock-timeout=$LOCK_TIMEOUT" "-out=$TMP/plan" "$@" "${VARIABLES[@]}" &&
    [ -s "$TMP/plan" ] || engine_failed "$root"
  early_variables_for "$root" show
  engine_in "$root" show -json -no-color "${VARIABLES[@]}" "$TMP/plan" || engine_failed "$root"
  rm "$TMP/plan"
  ROOT=$root OUTPUTS=$TMP/planned.head with_json "$SUPPORT/read-plan.awk" <"$TMP/output" >"$TMP/changes" ||
    unreadable "The plan of ${NAME[root]}"
}

describe_changes() {
  cut -f 3 "$1" | uniq >"$TMP/described"
  excerpt "$TMP/described"
}

# True if the last plan has changes that the monolith did not plan. They are put in $TMP/unexpected.
# A change of a resource may change outputs.
unexpected_changes() {
  { printf '%s' "$CHANGES" | tr , '\n' >"$TMP/allowed" &&
    rows_awk '!planned { allowed[$1]; next }
      $1 in allowed { if ($2 == "resource") excused = 1; next }
      !($2 == "output" && excused)' "$TMP/allowed" planned=1 "$TMP/changes" >"$TMP/unexpected"; } ||
    stop "Could not write to $TMP. Is the disk full?"
  [ -s "$TMP/unexpected" ]
}

require_no_changes() {
  ! unexpected_changes ||
    refuse "${NAME[$1]} does not plan clean." "$(describe_changes "$TMP/unexpected")" \
      "Do not apply it. Correct its code or its values until this shows no changes: $(plan_by_hand "$1")"
}

# True if the last plan changes outputs alone, and knows the value of each.
only_outputs_change() { [ -s "$TMP/planned.head" ] && [ "$(cut -f 2 "$TMP/changes" | sorted -u)" = output ]; }

# Stores the outputs of the last plan, with the instances as they are. A refresh could drop some of those.
write_planned_outputs() {
  local holder=$1
  [ "$1" != "$KEPT" ] || holder=0
  sed $'/^outputs\t/d' "$TMP/$holder.head" >>"$TMP/planned.head"
  fence_of "$1"
  push_state "$holder" "$TMP/$holder.rows" "$TMP/planned.head"
}
