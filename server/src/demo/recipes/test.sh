#!/bin/sh
set -e

# check GRAMS SERVES GUESTS EXPECTED
check() {
  got=$(sh scale.sh "$1" "$2" "$3")
  echo "$1 g for $2 is $got g for $3"
  [ "$got" = "$4" ]
}

check 400 4 2 200
check 100 1 3 300
echo "All passed"
