# prun inside and outside Apptainer's containers.
.PHONY: check-containers

export APPTAINER_FOLDER ?= $(abspath $(BUILD))/apptainer

check-containers: all unpacked-portable system-el8 system-trixie
	contrib/packages.sh install check
	CONDA_FOLDER=$(APPTAINER_FOLDER) contrib/packages.sh conda containers
	TESTED_PREFIX=$(UNPACKED) $(PYTEST) $(ON_ALL_CORES) tests/whole/containers.py
