# prun on other systems' glibc. docs/install.md says what each target does.

export SYSTEMS_FOLDER ?= $(abspath $(BUILD))/systems
SYSTEMS := el8 bullseye el9 bookworm trixie
OLDEST := $(firstword $(SYSTEMS))
NEWEST := $(lastword $(SYSTEMS))
ON_SYSTEMS := $(abspath $(BUILD))/on-systems
UNPACKED = $(ON_SYSTEMS)/$(PORTABLE_NAME)
SYSTEM_TESTS ?= tests/whole/test_corpus.py

.PHONY: check-systems check-all-systems check-portable unpacked-portable corpus-from-oldest

# The main job's known answer is a wall time, so it has the machine to itself.
# The oldest cannot be audited, so the newest need not be preloaded too.
check-systems: check-portable
	+$(TOGETHER) corpus-portable-$(NEWEST) corpus-portable-$(OLDEST) LEFT_OUT_ON_$(NEWEST)=preload

check-all-systems: check-portable
	+$(TOGETHER) --keep-going $(SYSTEMS:%=corpus-portable-%) corpus-from-oldest
	+$(TOGETHER) --keep-going $(SYSTEMS:%=corpus-native-%)

# One at a time, also under -j: they share the sandbox and conda's cache.
system-%:
	@mkdir -p $(SYSTEMS_FOLDER)
	flock $(SYSTEMS_FOLDER)/lock tests/systems/set-up.sh $(SYSTEMS_FOLDER) $*

unpacked-portable: override CFLAGS += -Werror
unpacked-portable: portable
	rm -rf $(UNPACKED) && mkdir -p $(ON_SYSTEMS)
	tar -C $(ON_SYSTEMS) -xf $(PORTABLE_TARBALL)

check-portable: portable-packages
	contrib/packages.sh install systems
	+$(TOGETHER) unpacked-portable system-$(OLDEST) system-$(NEWEST)
	TESTED_PREFIX=$(UNPACKED) $(PYTEST) tests/whole/portable.py

enter = tests/systems/enter.sh $(SYSTEMS_FOLDER)/$(1)
# $(call test_on,SYSTEM,FOLDER FOR THE TESTS' PROGRAMS,PREFIX,MORE VARIABLES)
test_on = $(call enter,$(1)) env OTHER_SYSTEM=$(1) BUILD=$(2) TESTED_PREFIX=$(3) $(4) \
    /usr/bin/python3 -B -m pytest -q -rsfE --strict-markers -p no:cacheprovider $(ON_ALL_CORES) \
    $(if $(LEFT_OUT_ON_$(1)),-k 'not $(LEFT_OUT_ON_$(1))') $(PYTEST_FLAGS) $(SYSTEM_TESTS)

corpus-portable-%: unpacked-portable system-%
	$(call test_on,$*,$(ON_SYSTEMS)/$*,$(UNPACKED))

corpus-native-%: system-%
	$(call enter,$*) env -u MAKEFLAGS make -s BUILD=$(ON_SYSTEMS)/$* CONDA_FOLDER=/usr all
	$(call test_on,$*,$(ON_SYSTEMS)/$*,$(ON_SYSTEMS)/$*)

# The corpus's own programs are built against the oldest glibc too.
corpus-from-oldest: unpacked-portable system-$(OLDEST) system-$(NEWEST)
	mkdir -p $(ON_SYSTEMS)/old-compilers
	ln -sf $(addprefix $(SYSTEMS_FOLDER)/$(OLDEST)/usr/bin/,gcc g++) $(ON_SYSTEMS)/old-compilers
	$(call test_on,$(NEWEST),$(ON_SYSTEMS)/from-oldest,$(UNPACKED),PATH=$(ON_SYSTEMS)/old-compilers:/usr/bin)
