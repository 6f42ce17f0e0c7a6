# Slow checks of what clusters have: other MPIs, and more than one host.
.PHONY: check-mpis check-hosts

# Each needs a folder of its own, since their libraries have the same names.
CONDA_MPIS := mpich5 openmpi5 intel-mpi

check-mpis:
	contrib/packages.sh install build clusters
	for mpi in $(CONDA_MPIS); do \
	    CONDA_FOLDER=$(abspath $(BUILD))/mpis/$$mpi contrib/packages.sh conda $$mpi || exit; \
	done
	$(MAKE) all
	$(PYTEST) $(ON_ALL_CORES) tests/whole/other_mpis.py

check-hosts:
	contrib/packages.sh install build clusters
	$(MAKE) all
	$(PYTEST) tests/whole/two_hosts.py
