#!/bin/bash
# manual.sh PAGE.md SUMMARY VERSION   prints a page of docs/ as a manual page
set -euo pipefail

name=$(basename "$1" .md)
{
    printf '# NAME\n\n%s - %s\n\n# SYNOPSIS\n' "$name" "$2"
    awk -f "$(dirname "$0")/manual.awk" "$1"
    printf '\n# SEE ALSO\n\nThe other pages, such as *troubleshooting.md*, are in *share/doc/prun/docs*.\n'
} | lowdown -s -Tman --out-no-smarty -M title="$name" -M section=1 -M source="prun $3" \
    -M date="$(date -u -r "$1" +%F)" |
    sed -E 's/\\f(C|\[CR?\])/\\fB/g' # a terminal has no second font for code
