# One build under ASan and UBSan serves the fuzzer, the unit tests and the whole-program tests.
.PHONY: fuzz sanitized-unit check-sanitizers

CLANG ?= clang
FUZZ_FLAGS ?= -seed=1 -runs=2000
SANITIZED := $(BUILD)/sanitized
SANITIZER_LOGS := $(abspath $(SANITIZED))/logs
SANITIZERS := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
# A position-independent program can land on ASan's tables where addresses are very random.
MAKE_SANITIZED = $(MAKE) BUILD=$(SANITIZED) CC='$(CLANG)' LDFLAGS='$(LDFLAGS) -no-pie' \
    CFLAGS='-O1 -gline-tables-only -fno-omit-frame-pointer $(SANITIZERS)' SANITIZER_LOG=$(SANITIZER_LOGS)/log
SANITIZED_PROGRAMS := bin/prun bin/prun-report lib/prun/prun-recorder tests/signed-overflow

fuzz:
	+$(MAKE_SANITIZED) $(SANITIZED)/tests/fuzz-reader
	rm -rf $(BUILD)/fuzz && mkdir -p $(BUILD)/fuzz/corpus
	$(PYTHON) tests/fuzz/seeds.py $(BUILD)/fuzz
	cd $(BUILD)/fuzz && { ../sanitized/tests/fuzz-reader -timeout=20 $(FUZZ_FLAGS) corpus 2>log || \
	    { tail -n 80 log; exit 1; }; } && tail -n 1 log

sanitized-unit:
	ASAN_OPTIONS=detect_leaks=0 CK_TIMEOUT_MULTIPLIER=5 $(SANITIZED)/tests/unit

# Those that reach most of the recorder and the reports in little time.
SANITIZED_TESTS ?= $(patsubst %,tests/whole/test_%.py,descendants exports formats generated_code gpu launcher \
    loops merge metrics page_data peers python_reports recorder reports timeline)

# The libraries are the usual ones, since they are loaded into the profiled program.
check-sanitizers: whole-programs other-apis
	contrib/packages.sh install check
	+$(MAKE_SANITIZED) $(addprefix $(SANITIZED)/,tests/unit $(SANITIZED_PROGRAMS))
	cp -f $(BUILD)/lib/prun/*.so $(SANITIZED)/lib/prun
	TESTED_PREFIX=$(SANITIZED) $(PYTEST) tests/whole/sanitized.py
	+$(TOGETHER) --keep-going fuzz sanitized-unit
	TESTED_PREFIX=$(SANITIZED) tests/sanitizers/fail-on-report.sh $(SANITIZER_LOGS) env $(PYTEST) \
	    $(ON_ALL_CORES) -m 'not alone and not unsanitized' $(SANITIZED_TESTS)

# The rules below serve the make that MAKE_SANITIZED starts.
ifdef SANITIZER_LOG
SANITIZER_SUPPORT := $(call objects,$(addprefix tests/sanitizers/,options.c plain_stack.c))
$(SANITIZER_SUPPORT): LANGUAGE += -DSANITIZER_LOG='"$(SANITIZER_LOG)"'
$(addprefix $(BUILD)/,$(SANITIZED_PROGRAMS)) $(RECORDER_COPY): $(SANITIZER_SUPPORT)
$(addprefix $(BUILD)/,$(SANITIZED_PROGRAMS)) $(RECORDER_COPY): private override LDFLAGS += \
    -Wl,--wrap=call_on_large_stack
# The sanitizers' tables keep the linker from dropping the functions that the supervisor never calls.
$(BUILD)/bin/prun: private override LDFLAGS += $(REPORT_LIBRARIES)

$(BUILD)/tests/signed-overflow: $(call objects,tests/sanitizers/signed_overflow.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/tests/fuzz-reader: $(call objects_in,tests/fuzz) $(filter-out %/main.o,$(REPORTS)) \
                            $(SYMBOLIZE) $(FORMAT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(REPORT_LIBRARIES) \
	    $(SYMBOLIZE_LIBRARIES) $(OTF2_LIBRARIES)
endif
