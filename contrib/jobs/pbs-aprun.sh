#!/bin/sh
# qsub -v PROGRAM=./app pbs-aprun.sh
# Untested: it has never run under PBS or ALPS.
#PBS -N profile
#PBS -l select=1
#PBS -l walltime=00:30:00
#PBS -j oe
#PBS -V

cd "$PBS_O_WORKDIR" || exit
experiment=profile+${PBS_JOBID%%.*}
# Without -b, aprun copies prun to the nodes, away from its libraries.
aprun -b -n "${RANKS:-2}" "$(command -v prun)" -E PAPI_TOT_CYC -o "$experiment" "$PROGRAM"
status=$?
# A program that failed has a profile too.
prun-report "$experiment"
exit $status
