# Turns a state, as the engine writes it, into lines that the scripts can sort and filter. No value is
# decoded, so write-state.awk gives back every byte of every attribute.
#
# To standard output, one row per object, with tabs between:
#   1 address  2 deposed key  3 mode  4 id  5 the resource's name members  6 its other members
#   7 instance key  8 the instance's other members  9 its attributes
# To the file $HEAD, the name and the value of each other member of the state.
# To the file $FENCE, the id of the entry whose address is one of $FENCES. That entry gets no row.

BEGIN {
  # Records are then in turn outside and inside a string.
  RS = "\""
  head = ENVIRON["HEAD"]
  fence = ENVIRON["FENCE"]
  printf "" > head
  printf "" > fence
  split(ENVIRON["FENCES"], names, " ")
  for (n in names) is_fence[names[n]] = 1
}

quoted {
  escaped = substr($0, length($0)) == "\\" && match($0, /\\+$/) && RLENGTH % 2
  if (level) {
    keep($0 "\"")
    if (id_follows) id = id $0
  } else {
    member = $0
  }
  last_string = $0
  if (!escaped) quoted = id_follows = 0
  next
}

{
  text = $0
  gsub(/[ \t\r\n]+/, "", text)
  if (level && depth > level && text !~ /[]{}[]/) {
    keep(text "\"")
    id_follows = text == ":" && last_string == "id" && level == 5 && depth == 6 && member ~ /^attributes/
  } else {
    size = length(text)
    for (at = 1; at <= size; at++) take(substr(text, at, 1))
    if (level) keep("\"")
  }
  quoted = 1
}

END {
  if (depth != 0 || level || (NR > 1 && !closed)) exit 1
}

# Joining in two stages keeps a large value from being copied once per piece.
function keep(piece) {
  recent = recent piece
  if (++pieces % 128 == 0) {
    value = value recent
    recent = ""
  }
}

# `level` is the depth of the object whose member is being kept: 1 the state, 3 a resource, 5 an instance.
function take(character) {
  if (level && depth == level && (character == "," || character == "}")) end_member()
  if (level) keep(character)
  else if (character == ":" && !(depth == 1 && member == "resources") && !(depth == 3 && member == "instances")) level = depth

  if (character == "{" || character == "[") {
    depth++
    if (!level && depth == 3) module = mode = type = name = naming = others = ""
    if (!level && depth == 5) key = deposed = id = rest = attributes = ""
  } else if (character == "}" || character == "]") {
    if (!level && depth == 5) end_instance()
    if (--depth == 0) closed = 1
  }
}

function end_member(   json, pair) {
  json = value recent
  value = recent = ""
  pair = "\"" member "\":" json
  if (level == 1) {
    print member "\t" json > head
  } else if (level == 3) {
    if (member == "module") module = respell(inside(json), 0) "."
    else if (member == "mode") mode = inside(json)
    else if (member == "type") type = inside(json)
    else if (member == "name") name = inside(json)
    if (member ~ /^(module|mode|type|name)$/) naming = naming (naming == "" ? "" : ",") pair
    else others = others "," pair
  } else if (member == "index_key") {
    key = json
  } else if (member ~ /^attributes(_flat)?$/ && attributes == "") {
    attributes = pair
  } else {
    if (member == "deposed") deposed = inside(json)
    rest = rest (rest == "" ? "" : ",") pair
  }
  level = 0
}

function end_instance(   address) {
  address = module (mode == "data" ? "data." : "") type "." name
  if (key != "") address = address "[" respell(key, 1) "]"
  if (address in is_fence) print id > fence
  else print address "\t" deposed "\t" mode "\t" id "\t" naming "\t" others "\t" key "\t" rest "\t" attributes
}

function inside(json) {
  return substr(json, 2, length(json) - 2)
}

# From JSON's spelling to the engine's. A module's address is decoded; a key stays a quoted string.
function respell(json, is_key,   out, pair, code) {
  out = ""
  while (match(json, /\\.|[$%][{]/)) {
    out = out substr(json, 1, RSTART - 1)
    pair = substr(json, RSTART, 2)
    code = substr(json, RSTART, 6)
    json = substr(json, RSTART + 2)
    if (code ~ /^\\u00(3c|3e|26)$/) {
      out = out (code ~ /3c/ ? "<" : code ~ /3e/ ? ">" : "&")
      json = substr(json, 5)
    } else if (pair ~ /^[$%]/) out = out (is_key ? substr(pair, 1, 1) : "") pair
    else if (!is_key) out = out substr(pair, 2)
    else if (pair == "\\b") out = out "\\u0008"
    else if (pair == "\\f") out = out "\\u000c"
    else out = out pair
  }
  return out json
}
