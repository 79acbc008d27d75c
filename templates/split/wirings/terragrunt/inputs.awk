# Reads `output -json` of root number $PRODUCER, and prints the members of a JSON file of values for root $ROOT.
# The engine indents that output evenly, and no string in it spans lines. Names it lacks go to standard error.

BEGIN {
  FS = "\t"
  while ((getline < ENVIRON["TABLE"]) > 0) {
    if ($1 != ENVIRON["ROOT"] || $2 != ENVIRON["PRODUCER"]) continue
    variable[$3] = $4
    form[$3] = $5
  }
}

{ sub(/\r$/, "") }

/^  "/ {
  name = $0
  sub(/^  "/, "", name)
  sub(/": \{$/, "", name)
  next
}

/^  \}/ {
  if (reading) print (form[name] == "json" ? "\"," : ",")
  if (reading) delete variable[name]
  reading = 0
}

/^    "value": / && name in variable {
  reading = 1
  sub(/^    "value": /, "")
  printf "\"%s\": %s", variable[name], (form[name] == "json" ? "\"" : "")
}

reading {
  sub(/^ +/, "")
  if (form[name] == "json") gsub(/[\\"]/, "\\\\&")
  printf "%s", $0
}

END {
  for (name in variable) {
    print name | "cat >&2"
    missing = 1
  }
  exit missing
}
