# shellcheck shell=bash disable=SC2034,SC2153
# A move between live roots. Root 0 is the source, $LEAVING are the destinations, and the other $ROOTS only read them.
#
# Every state that gives or takes instances has a fence of its own, and PLACE[N] is what that says:
#   whole      as before the move: the earlier code can plan
#   moving     a migration is under way, and no code can plan
#   moved      as after the move: the edited code can plan
#   returning  a rollback is under way, and no code can plan
# The source holds the true copy of every moving instance, unless its place is `moved`.

FENCES="$FENCES terraform_data.this_move_is_under_way"
PLACE=()
# Set while the roots' earlier code is in use.
FORMER=''

# These take the place of the functions that know of a monolith.

directory_of() { if [ -n "$FORMER" ]; then beside "$1" former; else printf '%s' "${DIRECTORY[$1]}"; fi; }
copy_of() { beside "$1" copy; }
beside() { printf '%s' "${DIRECTORY[$1]}/../.statesplit-$2.$1.$$"; }

read_record() { read_place 0 && PHASE=${PLACE[0]}; }

fence_of() {
  if [ -n "$FORMER" ] || ! is_fenced "$1"; then fence_for none; else fence_as "$1" moved; fi
}

variables_for() {
  local root=$1 given name
  VARIABLES=() BORROWED=''
  code_of "$root"
  case "$OTHER_WORKSPACE ${GIVEN_VARIABLES[*]}" in 1*" -var-file="*) VAR_FILES=() ;; esac
  for given in "${VAR_FILES[@]}"; do
    given=$(cd -P "$(directory_of "$root")" && absolute "$given")
    [ ! -f "$given" ] || VARIABLES+=("-var-file=$given")
  done
  for given in "${GIVEN_VARIABLES[@]}"; do
    name=${given#-var=}
    case $given in -var-file=*) ;; *) case $DECLARED in *" ${name%%=*} "*) ;; *) continue ;; esac ;; esac
    VARIABLES+=("$given")
  done
}

# A provider that the earlier code needs may by now be installed only in another root.
init_copy() {
  local root=$1 other data options=()
  for other in "$root" 0 $LEAVING; do
    data=${DIRECTORY[other]}/.terraform
    [ "$other" -ne 0 ] || data=$(cd -P "${DIRECTORY[0]}" && absolute "${TF_DATA_DIR:-.terraform}")
    [ ! -d "$data/providers" ] || options+=("-plugin-dir=$data/providers")
  done
  early_variables_for "$root" init
  engine_in "$root" init -input=false -no-color "${options[@]}" "${VARIABLES[@]}" || engine_failed "$root"
}

tell_standing() {
  local root script=$SCRIPT
  for root in 0 $LEAVING; do
    case ${PLACE[root]} in
      whole) say "${NAME[root]} is as it was before the move." ;;
      moved) say "${NAME[root]} is as it should be after the move." ;;
      moving) say "${NAME[root]} is fenced, and cannot be applied until the migration or a rollback has finished." ;;
      returning) script=rollback.sh && say "${NAME[root]} is fenced, and cannot be applied until the rollback has finished." ;;
    esac
  done
  [ ${#PLACE[@]} -gt 0 ] || say "This run has changed no state."
  [ -z "$PUSHING" ] || say "That was before a push to $PUSHING, which may have landed. Either way is safe, and the next run finds out."
  say "Next: ${NEXT:-$(command_for "$script")}"
  [[ "$script ${PLACE[*]}" != migrate.sh*mov* ]] || say "Or, to go back: $(command_for rollback.sh)"
}

usage_of_move() {
  shared_usage | sed -e '/^  --monolith /d' -e '/^  --accept /d' -e 's/of the same monolith/of the same roots/' -e "s/a new root's state/a root's state/"
}

# The copies lie beside their roots, and not in OUT.
remove_copies() {
  local root stale
  for root in 0 $ROOTS; do
    for stale in "${DIRECTORY[root]}"/../.statesplit-{copy,former}."$root".*; do
      if [ "${stale##*.}" = $$ ] || ! kill -0 "${stale##*.}" 2>/dev/null; then remove_scratch "$stale"; fi
    done
  done
}

on_exit_of_move() {
  local status=$?
  set +e
  remove_copies
  (exit "$status")
  on_exit
}

# Reading the states

is_fenced() { case " 0 $LEAVING " in *" $1 "*) ;; *) return 1 ;; esac }
is_new() { case " $NEW " in *" $1 "*) ;; *) return 1 ;; esac }

read_place() {
  local root=$1 place=whole owner=$SPLIT
  [ ! -s "$TMP/$root.fence" ] || read -r _ place owner _ <"$TMP/$root.fence"
  case $place in rolled-back | reserved) ! is_new "$root" || place=whole owner=$SPLIT ;; esac
  if [ "$owner" != "$SPLIT" ]; then
    NEXT="the migrate.sh or rollback.sh that fenced it"
    refuse "The state of ${NAME[root]} (${LOCATION[root]}) is fenced by another move or split than this one."
  fi
  PLACE[root]=$place
}

# with_units TABLE PROGRAM: runs a program with another table of units than the plan's.
with_units() { TABLES=$TMP/units.$1 PLANNED='' LC_ALL=C awk -f "$SUPPORT/units.awk" -f "$SUPPORT/$2.awk"; }

# For each destination, the table `back.N` has its units as the plan lists them, and `forth.N` with their names swapped.
write_tables() {
  local root
  for root in $LEAVING; do
    mkdir "$TMP/units.back.$root" "$TMP/units.forth.$root"
    rows_awk -v "root=$root" '$1 == root' "$TABLES/units.tsv" >"$TMP/units.back.$root/units.tsv"
    rows_awk '{ print $1 FS $3 FS $2 }' "$TMP/units.back.$root/units.tsv" >"$TMP/units.forth.$root/units.tsv"
  done
}

# readdress back|forth ROOT: gives the rows on standard input the addresses that they have on the other side.
readdress() { ROOT=$2 DIFFERENCES=$TMP/differences with_units "$1.$2" take-back; }

# Sorts the rows of a state into N.fences, N.data (the root's data sources) and N.rest.
sort_rows() {
  : >"$TMP/$1.fences"
  : >"$TMP/$1.data"
  PREFIX=$TMP/$1 rows_awk '/^terraform_data\.stale_code_fence_/ { print > (ENVIRON["PREFIX"] ".fences"); next }
    /^data\./ { print > (ENVIRON["PREFIX"] ".data"); next } { print }' "$TMP/$1.rows" >"$TMP/$1.rest"
}

# For each destination, $TMP/share.N has the moving rows as the source calls them and arrived.N as it does itself.
# For each fenced root, own.N has the rows that never move.
share_rows() {
  local root
  for root in 0 $LEAVING; do sort_rows "$root" && : >"$TMP/share.$root"; done
  PREFIX=$TMP/share with_plan place <"$TMP/0.rest" >/dev/null
  mv "$TMP/share.0" "$TMP/own.0"
  for root in $LEAVING; do
    : >"$TMP/held.0"
    : >"$TMP/held.$root"
    PREFIX=$TMP/held with_units "forth.$root" place <"$TMP/$root.rest" >/dev/null
    mv "$TMP/held.0" "$TMP/own.$root"
    [ "${PLACE[root]}" != whole ] || require_none "$root" "$TMP/held.$root"
    if [ "$PHASE" = moved ]; then
      [ "$SCRIPT" = migrate.sh ] || require_none 0 "$TMP/share.$root"
      cp "$TMP/held.$root" "$TMP/arrived.$root"
      readdress back "$root" <"$TMP/held.$root" >"$TMP/share.$root"
    else
      readdress forth "$root" <"$TMP/share.$root" >"$TMP/arrived.$root"
    fi
  done
}

# require_none ROOT ROWS: what a root has of its own is never replaced.
require_none() {
  addresses_in "$2" >"$TMP/differences"
  [ ! -s "$TMP/differences" ] ||
    refuse "The state of ${NAME[$1]} has instances of its own at addresses that this move needs:" "$(excerpt "$TMP/differences")" \
      "If the fences were removed by hand after the migration, there is nothing left to do here." \
      "Otherwise \`state rm\` each that is the other root's object, and give any other a new name first."
}

check_state() {
  local root=$1 outputs
  if is_new "$root"; then
    outputs=$(member "$TMP/$root" outputs)
    [ "${PLACE[root]}" != whole ] || { [ ! -s "$TMP/$root.rows" ] && [ ${#outputs} -le 4 ]; } ||
      refuse "${LOCATION[root]}, where the new root ${NAME[root]} is to go, already holds a state." \
        "Nothing is ever overwritten. Give ${NAME[root]} another location in its backend block, and in the blocks that read it."
  elif [ -z "$(lineage_of "$root")" ]; then
    stop "${NAME[root]} has no state at ${LOCATION[root]}." "$(backup_hint "$root")" "Check the workspace, the backend settings and the credentials."
  elif [ -z "$OTHER_WORKSPACE" ] && [ -n "${LINEAGE[root]}" ] && [ "$(lineage_of "$root")" != "${LINEAGE[root]}" ]; then
    refuse "The state of ${NAME[root]} is not the one that was planned: its lineage is $(lineage_of "$root"), not ${LINEAGE[root]}." \
      "Check the workspace and the backend settings."
  fi
  read_state "$TABLES/fences.$root.json" "$TMP/former.$root"
  cut -f 1 "$TMP/former.$root.rows" >"$TMP/known"
  if cut -f 1 "$TMP/$root.rows" | grep '^terraform_data\.stale_code_fence_' | grep -vxF -f "$TMP/known" >/dev/null; then
    NEXT="the scripts of that move, if you want to go back: moves are rolled back last to first"
    refuse "The state of ${NAME[root]} has the fence of another move, which has run since this one was planned."
  fi
}

check_places() {
  local root
  for root in $LEAVING; do
    case $PHASE:${PLACE[root]} in
      moved:whole | whole:moved | moving:moved | returning:moved)
        refuse "The fences of ${NAME[0]} and ${NAME[root]} contradict each other. Was one removed by hand, or a state restored?" \
          "Apply neither until each object is in one state only."
        ;;
    esac
  done
}

# What both scripts do first. The source is read last: whatever happens after that, it cannot be written unnoticed.
read_states() {
  local root
  trap on_exit_of_move EXIT
  remove_copies
  open_roots
  for root in $READERS $LEAVING 0; do pull_state "$root"; done
  for root in $LEAVING; do read_place "$root"; done
  for root in 0 $LEAVING; do check_state "$root"; done
  check_places
  check_disk_space
  write_tables
  share_rows
  for root in $READERS; do sort_rows "$root"; done
}

# Rehearsing

# rows_of ROOT: prints what a root holds with the code in use, or after a rollback, without its data sources.
rows_of() {
  local root
  if ! is_fenced "$1"; then
    cat "$TMP/$1.fences" "$TMP/$1.rest"
  elif [ -z "$FORMER" ] && [ "$SCRIPT" = migrate.sh ]; then
    cat "$TMP/own.$1"
    [ "$1" -eq 0 ] || cat "$TMP/arrived.$1"
  else
    cat "$TMP/own.$1" "$TMP/former.$1.rows"
    [ "$1" -ne 0 ] || for root in $LEAVING; do cat "$TMP/share.$root"; done
  fi
}

# Puts a root's earlier code beside it: what it has now, with each file that the move changed as it was.
write_former_code() {
  local root=$1 former entry number existed path
  former=$(beside "$root" former)
  mkdir "$former"
  for entry in "${DIRECTORY[root]}"/{*,.[!.]*}; do
    case ${entry##*/} in .terraform | .terragrunt-cache | .git | terraform.tfstate* | .terraform.tfstate*) continue ;; esac
    [ ! -e "$entry" ] || cp -RP "$entry" "$former"
  done
  ln -s "${DIRECTORY[root]}/.terraform" "$former/.terraform"
  while IFS=$'\t' read -r number existed path; do
    entry=$HERE/before/$root/$path.old
    [ "$number" = "$root" ] || continue
    # Git does not keep the earlier text of a file that it ignores.
    [ "$existed" = no ] || [ -f "$entry" ] || continue
    rm -f "$former/$path"
    [ "$existed" = no ] || { mkdir -p "$(dirname "$former/$path")" && cp "$entry" "$former/$path"; }
  done <"$SUPPORT/files.tsv"
  echo '*' >"$former/.gitignore"
}

# rehearse_root ROOT: refreshes and plans a copy. Its outputs go to $TMP/next.N.head, and its changes to $TMP/changes.
rehearse_root() {
  local root=$1 ON_COPY=1 side=${FORMER:+before}
  note "Planning a copy of ${NAME[root]}${FORMER:+, with its earlier code}"
  if [ -n "$FORMER" ]; then write_former_code "$root"; fi
  rows_of "$root" >"$TMP/next.$root.rows"
  make_copy "$root" "$TMP/next.$root.rows" "$SUPPORT/reads/${side:-after}.$root.hcl"
  refresh_copy "$root"
  warn_of_unseen "$root"
  plan_root "$root" -refresh=false
  if only_outputs_change; then
    sed $'/^outputs\t/d' "$TMP/copy.$root.head" | cat - "$TMP/planned.head" >"$TMP/next.$root.head"
  else
    cp "$TMP/copy.$root.head" "$TMP/next.$root.head"
  fi
  # The live state gets none of the refresh. It only loses the data sources that this code does not have.
  cut -f 1 "$TMP/copy.$root.rows" | rows_awk '!rows { read[$1] } rows && $1 in read' - rows=1 "$TMP/$root.data" >"$TMP/next.$root.data"
}

forget_copies() {
  remove_copies
  rm -rf "$TMP/states"
}

# Writing

# fence_as ROOT PLACE: chooses the entry that the next state written will hold.
fence_as() {
  local CHANGES=- LINEAGES=-
  case $2 in
    whole) if is_new "$1"; then fence_for rolled-back; else fence_for none; fi ;;
    moved)
      if [ "$1" = "$RETIRED" ]; then
        fence_entry this_state_was_split see_the_new_roots_do_not_apply_here moved
      else
        fence_entry "$KEPT_FENCE" "$KEPT_ALIAS" moved
      fi
      ;;
    *) fence_entry this_move_is_under_way finish_the_move_do_not_apply_here "$2" ;;
  esac
}

# put ROOT PLACE ROWS [HEAD]: the outputs stay as they are, unless there is a rehearsed HEAD.
put() {
  local root=$1 head=${4:-$TMP/$1.head}
  [ -s "$head" ] || head=$TMP/$root.head
  [ -s "$head" ] || { bare_head && head=$TMP/bare.head; }
  cp "$head" "$TMP/put.head"
  fence_as "$root" "$2"
  push_state "$root" "$3" "$TMP/put.head"
  read_place "$root"
}

# put_next ROOT PLACE: the state on the side of the move that this script leads to.
put_next() {
  touch "$TMP/next.$1.data"
  { rows_of "$1" && cat "$TMP/next.$1.data"; } >"$TMP/next.$1.rows"
  put "$1" "$2" "$TMP/next.$1.rows" "$TMP/next.$1.head"
}

# count_in ROOT ROWS: this comes just before every removal. The state must hold each row as it is, and still be fenced.
count_in() {
  local place=${PLACE[$1]}
  pull_state "$1"
  read_place "$1"
  contents_of "$TMP/$1.rows" >"$TMP/found"
  contents_of "$2" | LC_ALL=C comm -13 "$TMP/found" - >"$TMP/lacking"
  [ "${PLACE[$1]}" = "$place" ] && [ ! -s "$TMP/lacking" ] ||
    stop "Someone else wrote the state of ${NAME[$1]} while this script ran, so nothing is taken out of any other."
}

moving_summary() {
  local root
  for root in $LEAVING; do
    printf '  %s %s %s (%s)\n' "$(counted "$(count_instances "$TMP/share.$root")" instance)" "$1" "${NAME[root]}" "${LOCATION[root]}"
  done
}
