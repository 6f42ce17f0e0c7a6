# Slow checks of other ways to build and install. docs/install.md says what each does.
.PHONY: check-install check-conda check-aarch64

check-install:
	contrib/packages.sh install build check deb
	$(PYTEST) tests/whole/installations.py -k 'not conda'

check-conda:
	$(PYTEST) tests/whole/installations.py -k conda

# Under emulation, start-up takes too long for the tests that measure time.
AARCH64_TESTS ?= tests/whole/test_corpus.py::test_case tests/whole/test_accuracy.py::test_whole_stacks \
                 tests/whole/test_groups.py::test_io tests/whole/test_signals.py

check-aarch64:
	contrib/packages.sh install aarch64
	tests/aarch64/run.sh $(BUILD)/aarch64 $(AARCH64_TESTS)
