# make portable: an installed tree that needs only glibc 2.28, as a tarball.

MACHINE := $(shell uname -m)
PORTABLE := $(abspath $(BUILD))/portable
PORTABLE_NAME = prun-$(VERSION)
PORTABLE_TARBALL = $(BUILD)/$(PORTABLE_NAME)-linux-$(MACHINE).tar.gz
PORTABLE_TOOL := $(PORTABLE)/conda/bin/$(MACHINE)-conda-linux-gnu-
# A cluster's modules set these, and would lead the compiler to the machine's own libraries.
SEARCH_PATHS := CPATH C_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH LD_RUN_PATH

.PHONY: portable portable-packages
portable-packages:
	CONDA_FOLDER=$(PORTABLE)/conda contrib/packages.sh conda build portable

portable: portable-packages
	rm -rf $(PORTABLE)/$(PORTABLE_NAME)
	env $(addprefix -u ,$(SEARCH_PATHS)) $(MAKE) install BUILD=$(PORTABLE) \
	    CONDA_FOLDER=$(PORTABLE)/conda CC=$(PORTABLE_TOOL)gcc STRIP=$(PORTABLE_TOOL)strip \
	    CFLAGS='$(CFLAGS)' CPPFLAGS= LDFLAGS= OTF2_LIBRARIES= \
	    DESTDIR= PREFIX=$(PORTABLE)/$(PORTABLE_NAME)
	tar -C $(PORTABLE) --owner=0 --group=0 --numeric-owner --sort=name \
	    -czf $(PORTABLE_TARBALL) $(PORTABLE_NAME)
	@echo $(PORTABLE_TARBALL)
