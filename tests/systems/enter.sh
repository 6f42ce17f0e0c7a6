#!/bin/sh
# enter.sh ROOT COMMAND...
# Runs COMMAND on the system that set-up.sh made in ROOT. Of this machine's files it sees the
# project, the other systems, the temporary folder and the current one, each in its usual place.
set -eu

root=$(realpath "$1")
shift
systems=$(dirname "$root")
project=$(realpath "$(dirname "$0")/../..")
temporary=${TMPDIR:-/tmp}

exec "$systems/sandbox/bin/bwrap" --bind "$root" / --dev-bind /dev /dev --bind /proc /proc \
    --bind /sys /sys --bind "$temporary" "$temporary" --bind "$project" "$project" \
    --bind "$systems" "$systems" --bind "$PWD" "$PWD" --setenv PATH /usr/bin "$@"
