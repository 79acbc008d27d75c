# Lists the objects of root number $ROOT that have the address of one in the file $HELD, which is its share of the
# monolith. Both have the first four columns of rows. It runs after units.awk.

BEGIN {
  root = ENVIRON["ROOT"]
  while ((getline < ENVIRON["HELD"]) > 0) if ($3 == "managed") id[$1] = $4
}

{ before = (root, $1) in instance_before ? instance_before[root, $1] : in_old_code($1) }

$3 == "managed" && before in id {
  print $1 ((id[before] "") == ($4 "") ? ": may be the same object" : ": a second object")
}
