#!/bin/sh
# regression.sh PERCENT BASE_PROGRAM NEW_PROGRAM [ARGUMENTS...]
# For CI: profiles two builds on this machine, one after the other, and fails with status 1 if the
# new one is more than PERCENT slower. LAUNCH, such as "mpirun -n 4", starts each.
set -eu

if [ $# -lt 3 ]; then
    echo "usage: $0 PERCENT BASE_PROGRAM NEW_PROGRAM [ARGUMENTS...]" >&2
    exit 2
fi
percent=$1 base=$2 new=$3
shift 3

folder=$(mktemp -d profiles.XXXXXX)
${LAUNCH:-} prun -q -o "$folder/base" "$base" "$@" || exit 2
${LAUNCH:-} prun -q -o "$folder/new" "$new" "$@" || exit 2
prun-report --compare --fail-on-regression "$percent" "$folder/base" "$folder/new"
