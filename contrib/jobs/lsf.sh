#!/bin/sh
# PROGRAM=./app bsub <lsf.sh
# Untested: it has never run under LSF.
#BSUB -J profile
#BSUB -n 2
#BSUB -W 0:30
#BSUB -o profile.%J.out

experiment=profile+$LSB_JOBID
# Where there is a jsrun, it takes mpirun's place in the same way.
mpirun -n "$LSB_DJOB_NUMPROC" prun -E PAPI_TOT_CYC -o "$experiment" "$PROGRAM"
status=$?
# A program that failed has a profile too.
prun-report "$experiment"
exit $status
