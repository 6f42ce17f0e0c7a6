# Debian's pytest and mpi4py belong to Debian's own Python.
PYTHON ?= /usr/bin/python3
PYTEST = BUILD=$(BUILD) $(PYTHON) -B -m pytest -q -rsfE --strict-markers -p no:cacheprovider $(PYTEST_FLAGS)
# tests/whole/conftest.py describes the markers.
ON_ALL_CORES := -n $(shell nproc) --maxprocesses 8
# Runs its targets side by side, also without -j.
TOGETHER = $(MAKE) --output-sync $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))
WHOLE_TESTS ?= tests/whole

.PHONY: check other-apis geckodriver check-firefox test unit whole-programs whole side-by-side alone soak bench

check:
	contrib/packages.sh install build check
	$(MAKE) other-apis
	$(MAKE) test

# NVTX's and ITT's own headers. Without them their tests skip.
OTHER_APIS := $(BUILD)/other-apis
other-apis:
	-CONDA_FOLDER=$(abspath $(OTHER_APIS)) contrib/packages.sh conda other-apis

# Debian has Firefox, but not its driver.
geckodriver:
	contrib/packages.sh install firefox
	CONDA_FOLDER=$(abspath $(BUILD)/geckodriver) contrib/packages.sh conda firefox

check-firefox: geckodriver
	contrib/packages.sh install build check
	$(MAKE) whole-programs
	PAGE_BROWSER=firefox $(PYTEST) $(ON_ALL_CORES) tests/whole/test_page.py

# A part that fails does not stop the others.
test:
	+$(TOGETHER) whole-programs $(BUILD)/tests/unit
	+$(TOGETHER) --keep-going unit side-by-side; \
	status=$$?; $(MAKE) alone && exit $$status

unit: $(BUILD)/tests/unit
	$<

# With all that `make install` copies, or two tests that install would both build it.
whole-programs: all $(BUILD)/tests/make-ranks $(addprefix $(BUILD)/,$(DATA) $(MANUALS))

whole: whole-programs
	$(PYTEST) $(WHOLE_TESTS)

side-by-side: whole-programs
	$(PYTEST) $(ON_ALL_CORES) -m 'not alone' $(WHOLE_TESTS)

alone: whole-programs
	$(PYTEST) -m alone $(WHOLE_TESTS)

soak:
	contrib/packages.sh install build check soak
	$(MAKE) all
	CORPUS_ROUNDS=25 RANDOM_KILLS=200 $(PYTEST) tests/whole/test_corpus.py \
	    tests/whole/test_survival.py tests/whole/real_codes.py tests/whole/other_suites.py

bench: geckodriver
	contrib/packages.sh install build check bench
	CONDA_FOLDER=$(abspath $(BUILD))/py-spy contrib/packages.sh conda bench
	CONDA_FOLDER=$(abspath $(BUILD))/numpy contrib/packages.sh conda numpy
	$(MAKE) all $(BUILD)/tests/make-ranks
	BUILD=$(BUILD) PYTHONPATH=tests/whole $(PYTHON) -B tests/bench/bench.py

$(BUILD)/tests/unit: $(call objects,$(wildcard tests/unit/*.c)) $(UNWIND) $(FORMAT) $(SYMBOLIZE) \
                     $(filter-out %main.o,$(LAUNCHER) $(REPORTS)) \
                     $(call objects,launcher/events/catalog/formula.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LAUNCHER_LIBRARIES) $(SYMBOLIZE_LIBRARIES) \
	    $(OTF2_LIBRARIES) $$(pkg-config --libs check)

$(BUILD)/tests/make-ranks: $(call objects,tests/bench/make_ranks.c) $(FORMAT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(REPORT_LIBRARIES)
