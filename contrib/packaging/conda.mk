# Without root, contrib/packages.sh puts the libraries into this folder, and the build then uses them.
export CONDA_FOLDER ?= $(abspath $(BUILD))/conda

ifneq ($(wildcard $(CONDA_FOLDER)/conda-meta/history),)
override CPPFLAGS += -isystem $(CONDA_FOLDER)/include
# The programs look beside themselves: at a link, or at the copies that `make install` makes.
override LDFLAGS += -L$(CONDA_FOLDER)/lib \
    -Wl,-rpath-link,$(CONDA_FOLDER)/lib,-rpath,'$$ORIGIN/../lib/prun/conda:$$ORIGIN/conda'
export PATH := $(PATH):$(CONDA_FOLDER)/bin
export PKG_CONFIG_PATH := $(CONDA_FOLDER)/lib/pkgconfig
PYTHON ?= $(CONDA_FOLDER)/bin/python

$(FORMAT) $(SYMBOLIZE) $(UNWIND) $(LAUNCHER) $(REPORTS) $(SAMPLER): $(BUILD)/lib/prun/conda.stamp
$(BUILD)/lib/prun/conda.stamp:
	@mkdir -p $(@D)
	ln -sfn $(CONDA_FOLDER)/lib $(@D)/conda && touch $@

INSTALL_CONDA_LIBRARIES = $(PACKAGING)/bundle.sh $(CONDA_FOLDER) "$(DESTDIR)$(PREFIX)" $(PRODUCTS)
endif
