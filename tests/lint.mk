# Each part can be run alone, and `make -k lint` shows the complaints of all.
LINTS := $(addprefix lint-,format includes scripts python page gcc clang tidy aarch64)
.PHONY: lint $(LINTS)
lint: $(LINTS)

sources = $(shell find base format include shm unwind sampler launcher symbolize reports tests contrib \
                       -name '$(1)' ! -name pat_apif.h)

lint-format:
	clang-format --dry-run -Werror $(call sources,*.[ch]) $(call sources,*.cpp) $(call sources,*.cu)

lint-includes:
	contrib/check-includes.sh

lint-scripts:
	shellcheck .ci/run $(call sources,*.sh) $(call sources,*.bash) contrib/packaging/debian/p*

# Spack itself is not at hand, so its names go unchecked. The tests have no annotations; pyflakes
# finds a test there that a second one of the same name hides.
lint-python:
	mypy --cache-dir=/dev/null --disallow-untyped-defs --ignore-missing-imports \
	    $(filter-out tests/%,$(call sources,*.py))
	pyflakes3 $(call sources,*.py)

lint-page:
	tsc --noEmit --allowJs --checkJs --strict --target es2021 --lib es2021,dom,dom.iterable reports/page/script/*.[jt]s

# Some of gcc's warnings come from its optimiser, and none of clang's.
lint-gcc: OPTIMISATION := -O2
lint-gcc lint-clang: lint-%:
	$(MAKE) BUILD=$(BUILD)/$* CC=$* CFLAGS='$(OPTIMISATION) -Werror' all \
	    $(addprefix $(BUILD)/$*/tests/,unit make-ranks)

TEST_HEADERS = -Iinclude $$(pkg-config --cflags mpich python3) -isystem /usr/include/trilinos \
               $(addprefix -isystem ,$(wildcard $(OTHER_APIS)/include $(OTHER_APIS)/targets/*/include))
# $(call tidy,FILES,FLAGS). Without carets, clang does not print a count of the warnings that it hid.
tidy = printf '%s\n' $(1) | xargs -P $$(nproc) -I {} clang-tidy --quiet {} -- -fno-caret-diagnostics $(2)

lint-tidy: other-apis
	$(call tidy,$(filter-out unwind/arch/%,$(call sources,*.c)) unwind/arch/$(ARCH).c, \
	    $(LANGUAGE) $(OTF2_FLAGS) -fopenmp $(TEST_HEADERS))
	$(call tidy,$(call sources,*.cpp),-std=c++17 -DLIBRARY $(TEST_HEADERS))

# Needs only libc's headers, so it leaves out the one file that includes libunwind's. clang finds
# them by itself only beside a cross GCC.
AARCH64_TARGET := --target=aarch64-linux-gnu -nostdlibinc -idirafter /usr/aarch64-linux-gnu/include
AARCH64_ONLY = unwind/arch/aarch64.c $(wildcard tests/aarch64/*.c) \
               $(shell grep -rl --include='*.c' __aarch64__ unwind sampler tests/programs)

lint-aarch64:
	clang $(AARCH64_TARGET) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only unwind/arch/aarch64.c \
	    $(filter-out %/rules.c,$(wildcard unwind/*.c unwind/python/*.c sampler/*/*.c))
	for file in sampler/arch/aarch64_*.S; do clang $(AARCH64_TARGET) -I. -c -o /dev/null $$file || exit; done
	$(call tidy,$(AARCH64_ONLY),$(AARCH64_TARGET) $(LANGUAGE) -Iinclude)
