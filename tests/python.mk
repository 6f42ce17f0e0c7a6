# The tests of Python on each version that conda-forge has. `make check` runs them on Debian's.
.PHONY: conda-pythons check-python

CONDA_PYTHONS ?= $(abspath $(BUILD))/pythons
PYTHON_TESTS = $(wildcard tests/whole/test_python*.py tests/whole/conda_*.py)

conda-pythons:
	for version in $$(sed -n 's/^python\([^ ]*\) .*/\1/p' contrib/conda-packages.txt | uniq); do \
	    CONDA_FOLDER=$(CONDA_PYTHONS)/$$version contrib/packages.sh conda python$$version || exit; \
	done

check-python: export CONDA_PYTHONS := $(CONDA_PYTHONS)
check-python: conda-pythons
	contrib/packages.sh install build check
	$(MAKE) all
	$(PYTEST) $(ON_ALL_CORES) -m 'not alone and not debians_python' $(PYTHON_TESTS)
	$(PYTEST) -m 'alone and not debians_python' $(PYTHON_TESTS)
