# shellcheck shell=bash disable=SC2034
# The values of variables, for each root.

# The files of values that the engine loads by itself in a directory, in its order.
automatic_files() {
  local file LC_ALL=C
  FILES=()
  for file in "$1"/terraform.tfvars{,.json} "$1"/*.auto.tfvars*; do
    case $file in *.tfvars | *.tfvars.json) [ ! -f "$file" ] || FILES+=("$file") ;; esac
  done
}

# Sets FILES to the files that `generate` was given for a root. Fails if one of them is missing.
planned_files() {
  local file status=0
  FILES=()
  # They held the values of the planned workspace.
  case "$OTHER_WORKSPACE ${GIVEN_VARIABLES[*]}" in 1*" -var-file="*) return 0 ;; esac
  settings_of "$1"
  for file in "${VAR_FILES[@]}"; do
    file=$(cd -P "$([ "$1" -eq 0 ] && printf %s "$MONOLITH" || directory_of "$1")" && absolute "$file")
    if [ -f "$file" ]; then FILES+=("$file"); else status=1; fi
  done
  return "$status"
}

# Sets VARIABLES to the options that give a root its values. Git ignores the new roots' files of values, so
# in a fresh checkout the monolith's stand in, and BORROWED is set.
variables_for() {
  local root=$1 given file
  ! is_unit || load_unit "$root"
  VARIABLES=("${UNIT_OPTIONS[@]}") BORROWED=''
  settings_of "$root"
  [ "$root" -eq 0 ] || [ "$DECLARED" != '  ' ] || return 0
  automatic_files "$(directory_of "$root")"
  if [ "$root" -ne 0 ] && [ ${#FILES[@]} -eq 0 ]; then
    automatic_files "$(directory_of 0)"
    for file in "${FILES[@]}"; do
      VARIABLES+=("-var-file=$file")
      for given in $DECLARED; do ! grep -qw -e "$given" "$file" || BORROWED=1; done
    done
  fi
  planned_files "$root" || { BORROWED=1 && { planned_files 0 || :; }; }
  for file in "${FILES[@]}"; do VARIABLES+=("-var-file=$file"); done
  settings_of "$root"
  # The monolith's files do not name their environment.
  for given in ${BORROWED:+$DECLARED}; do
    case $ENVIRONMENT:$given in ?*:statesplit_environment*) VARIABLES+=("-var=$given=$ENVIRONMENT") ;; esac
  done
  for given in "${GIVEN_VARIABLES[@]}"; do
    file=${given#-var=}
    case $root:$given in 0:* | *:-var-file=*) ;; *) case $DECLARED in *" ${file%%=*} "*) ;; *) continue ;; esac ;; esac
    VARIABLES+=("$given")
  done
  # What Terragrunt would pass.
  [ ! -f "$TMP/inputs.$root.tfvars.json" ] || VARIABLES+=("-var-file=$TMP/inputs.$root.tfvars.json")
}

# The same, for a command that only newer engines give variables to.
early_variables_for() {
  VARIABLES=()
  case " $EARLY_COMMANDS " in *" $2 "*) variables_for "$1" ;; esac
}
