# Slow checks of other ways to build and install. docs/install.md says what each does.
.PHONY: check-install check-conda check-aarch64 lint-aarch64 lint-recipe

check-install:
	contrib/packages.sh install build check deb
	$(PYTEST) tests/whole/installations.py -k 'not conda'

check-conda:
	$(PYTEST) tests/whole/installations.py -k conda

# Needs only libc's headers, so it leaves out the one file that includes libunwind's. clang finds
# them by itself only beside a cross GCC.
AARCH64_TARGET := --target=aarch64-linux-gnu -nostdlibinc -idirafter /usr/aarch64-linux-gnu/include
lint: lint-aarch64 lint-recipe
lint-aarch64:
	clang $(AARCH64_TARGET) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only unwind/arch/aarch64.c \
	    $(filter-out %/rules.c,$(wildcard unwind/*.c sampler/*/*.c))
	for file in sampler/arch/aarch64_*.S; do clang $(AARCH64_TARGET) -I. -c -o /dev/null $$file || exit; done
	clang-tidy --quiet unwind/arch/aarch64.c -- $(AARCH64_TARGET) $(LANGUAGE)

# Spack itself is not at hand, so its names go unchecked.
lint-recipe:
	mypy --cache-dir=/dev/null --disallow-untyped-defs --ignore-missing-imports \
	    contrib/packaging/spack/packages/prun/package.py

# Under emulation, start-up takes too long for the tests that measure time.
AARCH64_TESTS ?= tests/whole/test_corpus.py::test_case tests/whole/test_accuracy.py::test_whole_stacks \
                 tests/whole/test_groups.py::test_io tests/whole/test_signals.py

check-aarch64:
	contrib/packages.sh install aarch64
	tests/aarch64/run.sh $(BUILD)/aarch64 $(AARCH64_TESTS)
