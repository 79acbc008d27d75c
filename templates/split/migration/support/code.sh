# shellcheck shell=bash disable=SC2034
# Notices what was merged into the monolith after the split was generated. The new roots lack it, and no plan need show it.
#
# Each line of code.tsv is a kind, what is expected, and a name:
#   code      what cksum prints for a file of code, without its carriage returns, and its path in the monolith
#   file      the same for a file that the roots have copies of, or code that git ignores. It may be missing
#   provider  the version that the lock file has for a provider, and its address. init changes the rest of that file

changed_code() {
  local kind expected name file
  while IFS=$'\t' read -r kind expected name; do
    if [ "$kind" = provider ]; then
      file=$(locked_version "$name")
      [ "${file:-$expected}" = "$expected" ] || echo "changed: .terraform.lock.hcl"
    elif [ -f "$MONOLITH/$name" ]; then
      [ "$(LC_ALL=C tr -d '\r' <"$MONOLITH/$name" | cksum | awk '{ print $1, $2 }')" = "$expected" ] || echo "changed: $name"
    elif [ "$kind" = code ]; then
      echo "removed: $name"
    fi
  done <"$SUPPORT/code.tsv"
  cut -f 3 "$SUPPORT/code.tsv" | sorted >"$TMP/code.known"
  rows_awk '$1 == "code" { sub(/[^\/]*$/, "", $3); print $3 }' "$SUPPORT/code.tsv" | sorted -u | while IFS= read -r name; do
    for file in "$MONOLITH/$name"*.{tf,tofu}{,.json}; do
      case $ENGINE_KIND:$file in terraform:*.tofu | terraform:*.tofu.json) continue ;; esac
      [ ! -f "$file" ] || printf '%s\n' "$name${file##*/}"
    done
  done | sorted | LC_ALL=C comm -13 "$TMP/code.known" - | sed 's/^/added:   /'
}

locked_version() {
  [ ! -f "$MONOLITH/.terraform.lock.hcl" ] ||
    PROVIDER=$1 awk -F '"' '/^provider / { ours = $2 == ENVIRON["PROVIDER"] } ours && /^ *version *=/ { print $2 }' <"$MONOLITH/.terraform.lock.hcl"
}

# Once the monolith is fenced this only warns, since stopping would leave it frozen.
check_code() {
  [ -f "$SUPPORT/code.tsv" ] || return 0
  changed_code | sorted -u >"$TMP/differences"
  [ -s "$TMP/differences" ] || return 0
  if [ -z "$ALLOW_CHANGED" ] && [ "$PHASE" = whole ]; then
    NEXT="statesplit generate --update, then $(command_for "$SCRIPT")"
    refuse "The monolith's code has changed since the split was generated, and the new roots do not have the change." \
      "$(excerpt "$TMP/differences")" "Generate again with --update. If the new roots have the change, or do not need it, pass --allow-changed-code."
  fi
  warn "The monolith's code has changed since the split was generated. See that the new roots have the change:"
  say "$(excerpt "$TMP/differences" | sed 's/^/      /')"
}
