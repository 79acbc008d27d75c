# shellcheck shell=bash disable=SC2034
# Planning a root. Only JSON can show that a plan is clean: wrappers change exit codes, and prose changes.

# plan_root ROOT [OPTION]: writes to $TMP/changes what read-plan.awk finds.
plan_root() {
  local root=$1 status=0
  shift
  variables_for "$root"
  rm -f "$TMP/plan"
  engine_in "$root" plan -input=false -no-color -json -detailed-exitcode "-lock-timeout=$LOCK_TIMEOUT" "-out=$TMP/plan" \
    "$@" "${VARIABLES[@]}" || status=$?
  case $status in 0 | 2) ;; *) plan_failed "$root" "$@" ;; esac
  [ -s "$TMP/plan" ] || plan_failed "$root" "$@"
  : >"$TMP/changes"
  # `show` starts every provider again and prints every value, so it is spared where it can only agree.
  [ "$status" -ne 0 ] || ! log_is_clean <"$TMP/output" || return 0
  early_variables_for "$root" show
  engine_in "$root" show -json -no-color "${VARIABLES[@]}" "$TMP/plan" || engine_failed "$root"
  ROOT=$root OUTPUTS=$TMP/planned.head with_json "$SUPPORT/read-plan.awk" <"$TMP/output" >"$TMP/changes" ||
    unreadable "The plan of ${NAME[root]}"
}

# True if what `plan -json` printed is whole, and names no change and no error. It has one message a line.
log_is_clean() {
  LC_ALL=C awk '{ sub(/\r$/, "") }
    /"type":"change_summary"/ { summed = /"add":0,/ && /"change":0,/ && /"remove":0,/ }
    /"type":"outputs"/ { gsub(/"action":"noop"/, ""); if (/"action":/) doubt = 1 }
    /"type":"planned_change"|"@level":"error"/ || !/^[{].*"type":"[a-z_]+"[^{}]*[}]$/ { doubt = 1 }
    END { exit doubt || !summed }'
}

# Plans once more, for the errors as the other commands word them. Those of the first plan stay if this one passes.
plan_failed() {
  local root=$1
  shift
  { sed -n 's/^{"@level":"error","@message":"\([^"\\]*\).*/\1/p' "$TMP/output" && cat "$TMP/errors"; } >"$TMP/plan.errors"
  ! engine_in "$root" plan -input=false -no-color -lock-timeout=0s "$@" "${VARIABLES[@]}" || [ -s "$TMP/errors" ] ||
    mv "$TMP/plan.errors" "$TMP/errors"
  engine_failed "$root"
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
