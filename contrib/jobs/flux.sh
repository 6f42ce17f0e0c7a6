#!/bin/sh
# flux batch flux.sh PROGRAM [ARGUMENTS...]
# Untested: it has never run under Flux.
# flux: --job-name=profile
# flux: --nslots=2
# flux: --time-limit=30m

experiment=profile+$(flux getattr jobid)
flux run --ntasks="${RANKS:-2}" prun -E PAPI_TOT_CYC -o "$experiment" "$@"
status=$?
# A program that failed has a profile too.
prun-report "$experiment"
exit $status
