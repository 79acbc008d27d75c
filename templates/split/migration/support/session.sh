# shellcheck shell=bash disable=SC2034
# One run of a script: its options, its folders, and what it tells the operator.

ASSUME_YES='' DRY_RUN='' FAST='' RESERVE='' COUNT='' ALLOW_EXISTING='' ALLOW_CHANGED=''
LOCK_TIMEOUT=30s GIVEN_WORKSPACE='' ACCEPTED=' '
GIVEN_VARIABLES=() GIVEN_BACKEND=() HIDDEN='' REPEAT='' REPEAT_BOTH=''
LOG='' TMP='' BACKUPS='' STOPPED='' NEXT='' ON_COPY=''

# Results go to standard output, progress to standard error, and both to the log.
log() { [ -z "$LOG" ] || printf '%s\n' "$*" >>"$LOG" || :; }
say() {
  printf '%s\n' "$*" >&2
  log "$*"
}
result() {
  printf '%s\n' "$*"
  log "$*"
}
step() { say "[$1/$STEPS] $2"; }
note() { say "      $*"; }
warn() { say "      Warning: $*"; }

quoted() {
  case $1 in
    '' | *[!A-Za-z0-9_@%+=:,./-]*) printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")" ;;
    *) printf '%s' "$1" ;;
  esac
}

counted() { if [ "$1" -eq 1 ]; then echo "1 $2"; else echo "$1 ${2}s"; fi; }

# The first lines of a file, indented, and how many more there are.
excerpt() { awk 'NR <= 20 { print "  " $0 } END { if (NR > 20) print "  and " NR - 20 " more" }' <"$1"; }

# The command that runs a script with this run's options.
command_for() {
  local options=$REPEAT_BOTH
  [ "$1" != "$SCRIPT" ] || options=$options$REPEAT
  echo "bash $(quoted "$CALLED_FROM/$1")$options"
}

# stop CAUSE [LINE...]
stop() {
  STOPPED=1
  say ""
  say "Error: $1"
  shift
  while [ $# -gt 0 ]; do
    [ -z "$1" ] || say "$1"
    shift
  done
  exit "${STOP_CODE:-1}"
}

# For a negative verdict, which has the engine's exit code for "there are changes".
refuse() { STOP_CODE=2 stop "$@"; }

bad_usage() {
  printf 'Error: %s\n\n' "$1" >&2
  usage >&2
  exit 1
}

shared_usage() {
  [ -z "$ENVIRONMENTS" ] || echo "  --env NAME                The environment to take, one of: $ENVIRONMENTS"
  cat <<'TEXT'
  --yes                     Do not ask for confirmation
  --dry-run                 Check and rehearse on local copies, and write to no backend
  --lock-timeout DURATION   How long to wait for a held lock (default 30s)
  --var NAME=VALUE          As for the engine; goes to the roots that declare NAME
  --var-file FILE           As for the engine; goes to every root
  --backend-config VALUE    As for init; goes to every root, and never moves a new root's state
  --workspace NAME          Another workspace of the same monolith
  --monolith DIR            Where the monolith's code is, if it is no longer where it was
  --accept NAME             Take the state of this new root, as it is now, for the true one

STATESPLIT_ENGINE overrides the engine. Exits 0 when done, 1 on an error, 2 when a check says no.
TEXT
}

absolute() { case $1 in /* | [A-Za-z]:*) printf '%s' "$1" ;; *) printf '%s' "$PWD/$1" ;; esac }

# Values may be secrets, so they are neither shown nor logged.
take_pair() {
  HIDDEN=$HIDDEN${2#*=}$'\n'
  REPEAT_BOTH="$REPEAT_BOTH $1 $(quoted "${2%%=*}=...")"
}

take_option() {
  case $1 in
    --var)
      case $2 in ?*=*) ;; *) bad_usage "--var takes NAME=VALUE." ;; esac
      GIVEN_VARIABLES+=("-var=$2")
      take_pair "$1" "$2"
      return
      ;;
    --backend-config)
      case $2 in *=*)
        GIVEN_BACKEND+=("-backend-config=$2")
        take_pair "$1" "$2"
        return
        ;;
      esac
      [ -f "$2" ] || bad_usage "--backend-config: there is no file $2."
      GIVEN_BACKEND+=("-backend-config=$(absolute "$2")")
      ;;
    --var-file)
      [ -f "$2" ] || bad_usage "--var-file: there is no file $2."
      GIVEN_VARIABLES+=("-var-file=$(absolute "$2")")
      ;;
    --lock-timeout)
      # Early bash 3.2 cannot parse parentheses in a pattern that is written in place.
      local duration='^([0-9]+(ms|s|m|h))+$'
      [[ $2 =~ $duration ]] || bad_usage "--lock-timeout takes a duration, such as 90s or 5m."
      LOCK_TIMEOUT=$2
      ;;
    --workspace) GIVEN_WORKSPACE=$2 ;;
    --monolith) MONOLITH=$(absolute "$2") ;;
    --state) STATE_FILE=$(absolute "$2") ;;
    --accept)
      case " ${NAME[*]:1} " in *" $2 "*) ;; *) bad_usage "--accept: the new roots are ${NAME[*]:1}." ;; esac
      ACCEPTED="$ACCEPTED$2 "
      REPEAT="$REPEAT --accept $(quoted "$2")"
      return
      ;;
  esac
  REPEAT_BOTH="$REPEAT_BOTH $1 $(quoted "$2")"
}

read_options() {
  local option
  while [ $# -gt 0 ]; do
    option=${1%%=*}
    # The engine's own spelling, with one dash, works too.
    case $option in -[a-z][a-z]*) option=-$option ;; esac
    case " --help -h --yes --dry-run --lock-timeout --var --var-file --backend-config --workspace --monolith --accept ${ENVIRONMENTS:+--env} $OWN_OPTIONS " in
      *" $option "*) ;;
      *) bad_usage "There is no option ${1%%=*}." ;;
    esac
    case $option in
      --help | -h) usage && exit 0 ;;
      --yes | --dry-run | --fast | --reserve | --count | --allow-existing-changes | --allow-changed-code)
        [ "$1" = "${1%%=*}" ] || bad_usage "$option takes no value."
        case $option in
          --yes) ASSUME_YES=1 ;;
          --dry-run) DRY_RUN=1 ;;
          --fast) FAST=1 ;;
          --reserve) RESERVE=1 ;;
          --count) COUNT=1 ;;
          --allow-existing-changes) ALLOW_EXISTING=1 ;;
          *) ALLOW_CHANGED=1 ;;
        esac
        case $option in --yes | --dry-run) ;; *) REPEAT="$REPEAT $option" ;; esac
        ;;
      "$1" | "-$1")
        [ $# -gt 1 ] || bad_usage "$option needs a value."
        shift
        take_option "$option" "$1"
        ;;
      *) take_option "$option" "${1#*=}" ;;
    esac
    shift
  done
  check_environment
}

is_accepted() { case $ACCEPTED in *" ${NAME[$1]} "*) ;; *) return 1 ;; esac }

confirm() {
  local answer=''
  [ -z "$ASSUME_YES" ] || return 0
  say ""
  say "$1"
  printf "Type 'yes' to go on: " >&2
  read -r answer || :
  [ "${answer%$'\r'}" = yes ] || stop "Not confirmed." "Where nobody can answer, as in CI, pass --yes."
}

random_hex() { od -An -N"$1" -tx1 /dev/urandom | tr -d ' \n'; }

# The copy of a read-only folder is read-only too.
remove_scratch() { rm -rf "$@" 2>/dev/null || { chmod -R u+w "$@" 2>/dev/null || :; rm -rf "$@"; }; }

on_exit() {
  local status=$?
  trap - EXIT
  set +e
  ! is_unit || clean_units
  remove_scratch "$TMP" "${HERE%/*}"/.statesplit-copy.*."$$"
  if [ "$status" -ne 0 ]; then
    if [ -z "$STOPPED" ]; then
      say ""
      if [ "$status" -gt 128 ]; then
        say "Error: $SCRIPT was interrupted."
      else
        say "Error: a command of $SCRIPT failed, as shown above. Is the disk full?"
        status=1
      fi
    fi
    say ""
    tell_standing
  fi
  if [ -n "$ENCRYPTED" ] && [ -d "$WORK/backups" ]; then
    say "Warning: the backups are NOT encrypted. When you no longer need them: rm -r $(quoted "$WORK/backups")"
  fi
  exit "$status"
}

begin_session() {
  local stale
  USER_UMASK=$(umask)
  umask 077
  WORK=$HERE/work
  RUN=$(date -u +%Y%m%dT%H%M%SZ)-$(random_hex 3)
  trap on_exit EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
  mkdir -p "$WORK"
  chmod 700 "$WORK"
  # A run that was killed leaves its copies of the state behind.
  for stale in "$WORK"/tmp.* "${HERE%/*}"/.statesplit-copy.*; do
    kill -0 "${stale##*.}" 2>/dev/null || remove_scratch "$stale"
  done
  TMP=$WORK/tmp.$RUN.$$
  mkdir "$TMP"
  LOG=$WORK/${SCRIPT%.sh}.log
  log "--- $RUN: $(command_for "$SCRIPT")"
}
