# Reads a plan that is not empty, for root number $ROOT. For each change, and each line of it, prints a
# fingerprint, a kind (resource, output or unknown) and a description. No value is printed.
# What only moves an address or reads a data source is no change.

BEGIN {
  for (code = 1; code < 256; code++) code_of[sprintf("%c", code)] = code
}

/^  # [^(]/ {
  header = substr($0, 5)
  match(header, /^([^ "]|"([^"\\]|\\.)*")+/)
  address = substr(header, 1, RLENGTH)
  action = substr(header, RLENGTH + 2)
  change = section = ""
  if (action ~ /^has (changed|been deleted)/) next
  understood = 1
  if (action ~ /^(has moved to|will be read during apply)/) next
  change = (ENVIRON["ROOT"] == 0 ? address : in_old_code(address)) " " action
  report(change, "resource", header)
  listed = 1
  next
}

/^[A-Z]/ {
  change = ""
  section = $0
  if (section ~ /^Plan:.*[1-9]/) counted = 1
  if (section ~ /^No changes\./) report("outputs", "output", "the type or the sensitivity of an output would change")
}

change != "" && /^     +[-+~]/ {
  line = $0
  gsub(/ +/, " ", line)
  report(change line, "resource", header)
}

section ~ /^Changes to Outputs:/ && /^  [-+~] / {
  split($0, words, " ")
  report("output " words[2], "output", "the output " words[2] " would change")
}

END {
  if (!understood || (counted && !listed)) print "-", "unknown", "a change that this script cannot read"
}

function report(text, kind, description,   hash, at, size) {
  size = length(text)
  for (at = 1; at <= size; at++) hash = (hash * 131 + code_of[substr(text, at, 1)]) % 35184372088777
  print sprintf("%.0f", hash), kind, description
  understood = 1
}
