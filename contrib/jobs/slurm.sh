#!/bin/sh
# sbatch [--ntasks=N ...] slurm.sh PROGRAM [ARGUMENTS...]
#SBATCH --job-name=profile
#SBATCH --ntasks=2
#SBATCH --time=30

experiment=profile+$SLURM_JOB_ID
srun prun -E PAPI_TOT_CYC -o "$experiment" "$@"
status=$?
# A program that failed has a profile too.
prun-report "$experiment"
exit $status
