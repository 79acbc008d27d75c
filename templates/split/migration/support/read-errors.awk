# Prints what is safe to show of the engine's errors. Code and the values of expressions never are.
# With $BRIEF set the command has evaluated the code, so any detail or quotation may hold a value too.
# The lines of $HIDDEN, and passwords in URLs, are masked everywhere.

BEGIN {
  hidden_count = split(ENVIRON["HIDDEN"], hidden, "\n")
}

/^Warning: / { warning = 1 }
/^Error/ { warning = 0 }

warning || /^ *$/ || /^ +[0-9]+:/ || /^ +[^ -~]/ { next }
ENVIRON["BRIEF"] && !/^Error: |^  on .* line [0-9]+|^  with [^ ]+,$/ { next }

shown++ < 24 {
  line = $0
  if (ENVIRON["BRIEF"] && line ~ /^Error: /) sub(/["'].*["']/, "\"...\"", line)
  gsub(/:\/\/[^\/ ]*@/, "://...@", line)
  gsub(/[?][^ "]*=[^ "]*/, "?...", line)
  gsub(/password=[^ &"]*/, "password=...", line)
  for (n = 1; n <= hidden_count; n++) {
    while (length(hidden[n]) > 5 && (at = index(line, hidden[n]))) {
      line = substr(line, 1, at - 1) "..." substr(line, at + length(hidden[n]))
    }
  }
  print "  | " line
}
