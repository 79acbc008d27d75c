# shellcheck shell=bash
# Does what Terragrunt does with `dependency` blocks. Each line of inputs.tsv is the number of a root, the number
# of the root that it reads, the output, the variable that receives it, and whether as a string or as JSON.

# read_inputs ROOT: writes the file of values that variables_for then passes. Those it reads must be rehearsed.
read_inputs() {
  local root=$1 producer
  : >"$TMP/inputs"
  for producer in $ROOTS; do
    grep -q "^$root"$'\t'"$producer"$'\t' "$SUPPORT/inputs.tsv" || continue
    member "$TMP/rehearsed.$producer" outputs |
      TABLE=$SUPPORT/inputs.tsv ROOT=$root PRODUCER=$producer with_json "$SUPPORT/inputs.awk" >>"$TMP/inputs" 2>"$TMP/errors" ||
      stop "${NAME[producer]} lacks outputs that ${NAME[root]} reads." "$(excerpt "$TMP/errors")" "Restore them in its code."
  done
  [ ! -s "$TMP/inputs" ] || { echo '{' && sed '$s/,$//' "$TMP/inputs" && echo '}'; } >"$TMP/inputs.$root.tfvars.json"
}
