# Debian's pytest and mpi4py belong to Debian's own Python.
PYTHON ?= /usr/bin/python3
PYTEST = BUILD=$(BUILD) $(PYTHON) -B -m pytest -q -rs -p no:cacheprovider $(PYTEST_FLAGS)
WHOLE_TESTS ?= tests/whole
# These judge no wall time, so two may run at once.
TESTS_OF_HARM := tests/whole/test_corpus.py tests/whole/test_layouts.py
FUZZ_FLAGS ?= -seed=1 -runs=3000

.PHONY: check other-apis test unit whole fuzz soak bench lint

check:
	contrib/packages.sh install build check
	$(MAKE) other-apis
	$(MAKE) test

# NVTX's and ITT's own headers. Without them their tests skip.
OTHER_APIS := $(BUILD)/other-apis
other-apis:
	-CONDA_FOLDER=$(abspath $(OTHER_APIS)) contrib/packages.sh conda other-apis

# One after the other, also under -j: they would compete for the cores.
test: all
	$(MAKE) unit
	if command -v clang >/dev/null; then $(MAKE) fuzz; else echo 'SKIPPED fuzz: clang is not installed'; fi
	$(MAKE) whole PYTEST_FLAGS='-n 2' WHOLE_TESTS='$(TESTS_OF_HARM)'
	$(MAKE) whole PYTEST_FLAGS='$(addprefix --ignore=,$(TESTS_OF_HARM))'

unit: $(BUILD)/tests/unit
	$<

whole: all $(BUILD)/tests/make-ranks
	$(PYTEST) $(WHOLE_TESTS)

fuzz: $(BUILD)/tests/fuzz-reader
	rm -rf $(BUILD)/fuzz && mkdir -p $(BUILD)/fuzz/corpus
	$(PYTHON) tests/fuzz/seeds.py $(BUILD)/fuzz
	cd $(BUILD)/fuzz && { ../tests/fuzz-reader -timeout=20 $(FUZZ_FLAGS) corpus 2>log || \
	    { tail -n 80 log; exit 1; }; } && tail -n 1 log

soak:
	contrib/packages.sh install build check soak
	$(MAKE) all
	CORPUS_ROUNDS=25 RANDOM_KILLS=200 $(PYTEST) tests/whole/test_corpus.py \
	    tests/whole/test_survival.py tests/whole/real_codes.py tests/whole/other_suites.py

bench:
	contrib/packages.sh install build check bench
	$(MAKE) all $(BUILD)/tests/make-ranks
	BUILD=$(BUILD) PYTHONPATH=tests/whole $(PYTHON) -B tests/bench/bench.py

$(BUILD)/tests/unit: $(call objects,$(wildcard tests/unit/*.c)) $(UNWIND) $(FORMAT) $(SYMBOLIZE) \
                     $(filter-out %main.o,$(LAUNCHER) $(REPORTS)) \
                     $(call objects,launcher/events/catalog/formula.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LAUNCHER_LIBRARIES) $(OTF2_LIBRARIES) \
	    $$(pkg-config --libs check)

$(BUILD)/tests/make-ranks: $(call objects,tests/bench/make_ranks.c) $(FORMAT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(REPORT_LIBRARIES)

FUZZED_FOLDERS := base format symbolize reports/* reports/*/*
FUZZED := tests/fuzz/reader.c $(filter-out %/main.c,$(wildcard $(FUZZED_FOLDERS:=/*.c)))
$(BUILD)/tests/fuzz-reader: $(FUZZED) $(wildcard $(FUZZED_FOLDERS:=/*.h))
	@mkdir -p $(@D)
	clang $(LANGUAGE) $(CPPFLAGS) -O1 -g -fsanitize=fuzzer,address,undefined \
	    -fno-sanitize-recover=all $(LDFLAGS) -o $@ $(FUZZED) $(REPORT_LIBRARIES)

sources = $(shell find base format include shm unwind sampler launcher symbolize reports tests contrib \
                       -name '$(1)' ! -name pat_apif.h)

TEST_HEADERS = -Iinclude $$(pkg-config --cflags mpich) -isystem /usr/include/trilinos \
               $(addprefix -isystem ,$(wildcard $(OTHER_APIS)/include $(OTHER_APIS)/targets/*/include))

lint: other-apis
	clang-format --dry-run -Werror $(call sources,*.[ch]) $(call sources,*.cpp)
	shellcheck .ci/run $(call sources,*.sh) $(call sources,*.bash) contrib/packaging/debian/p*
	$(MAKE) BUILD=$(BUILD)/gcc CC=gcc CFLAGS='-O2 -Werror' all $(BUILD)/gcc/tests/unit
	$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS='-O2 -Werror' all $(BUILD)/clang/tests/unit
	printf '%s\n' $(filter-out unwind/arch/%,$(call sources,*.c)) unwind/arch/$(ARCH).c | xargs -P $$(nproc) -n 1 sh -c \
	    'clang-tidy --quiet "$$@" -- $(LANGUAGE) $(OTF2_FLAGS) -fopenmp $(TEST_HEADERS)' -
	printf '%s\n' $(call sources,*.cpp) | xargs -P $$(nproc) -n 1 sh -c \
	    'clang-tidy --quiet "$$@" -- -std=c++17 -DLIBRARY $(TEST_HEADERS)' -
	tsc --noEmit --allowJs --checkJs --strict --target es2021 --lib es2021,dom reports/page/*.[jt]s
