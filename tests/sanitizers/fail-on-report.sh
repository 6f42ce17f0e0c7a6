#!/bin/sh
# fail-on-report.sh LOGS COMMAND...
# Runs COMMAND, and fails if it does, or if a sanitizer leaves a report in the folder LOGS.
set -eu

logs=$1
shift
rm -rf "$logs"
mkdir -p "$logs"
status=0
"$@" || status=$?
# Other files there hold only warnings, such as that an allocation was refused.
if grep -rlE 'ERROR|runtime error' "$logs" | xargs -r cat | grep .; then
    exit 1
fi
exit $status
