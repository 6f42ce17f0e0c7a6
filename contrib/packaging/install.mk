# make install, make dist and make deb. docs/install.md describes the tree.

VERSION := $(shell sed -n 's/.*define PRUN_VERSION "\(.*\)"/\1/p' base/version.h)
PACKAGING := contrib/packaging
TARBALL := $(BUILD)/prun-$(VERSION).tar.gz
MAINTAINER ?= $(shell git log -1 --format='%cn <%ce>')

# $(call data_file,PLACE,SOURCE): a copy, with @VERSION@ filled in.
define data_file
DATA += $(1)
$(BUILD)/$(1): $(2) base/version.h
	@mkdir -p $$(@D)
	sed 's/@VERSION@/$(VERSION)/' $$< >$$@
	@chmod --reference=$$< $$@
endef
data_folder = $(foreach file,$(2),$(eval $(call data_file,$(1)/$(notdir $(file)),$(file))))

DATA :=
$(call data_folder,lib/pkgconfig,$(PACKAGING)/prun.pc)
$(call data_folder,lib/cmake/prun,$(wildcard $(PACKAGING)/*.cmake))
$(call data_folder,share/prun,$(wildcard docs/*.schema.json))
$(call data_folder,share/prun/jobs,$(wildcard contrib/jobs/*))
$(call data_folder,share/doc/prun,README.md LICENSE)
$(call data_folder,share/doc/prun/docs,$(wildcard docs/*))
$(eval $(call data_file,share/prun/modulefiles/prun/$(VERSION),$(PACKAGING)/modulefile))
$(foreach name,prun prun-record prun-report, \
    $(eval $(call data_file,share/bash-completion/completions/$(name),$(PACKAGING)/completion.bash)))

# Few clusters have lowdown, and the same pages are installed as Markdown.
MANUALS := $(if $(shell PATH="$(PATH)" command -v lowdown), \
               $(addprefix share/man/man1/,prun.1 prun-record.1 prun-report.1))

$(BUILD)/share/man/man1/%.1: docs/%.md $(PACKAGING)/manual.sh $(PACKAGING)/install.mk
	@mkdir -p $(@D)
	$(PACKAGING)/manual.sh $< '$(SUMMARY_$*)' $(VERSION) >$@.new && mv $@.new $@
SUMMARY_prun := record where the time of a parallel job goes
SUMMARY_prun-report := report on an experiment that prun recorded

$(BUILD)/share/man/man1/prun-record.1: $(BUILD)/share/man/man1/prun.1
	ln -sf prun.1 $@

.PHONY: install dist deb

# tar keeps the links, and replaces a file without disturbing a job that is using the old one.
install: all $(addprefix $(BUILD)/,$(DATA) $(MANUALS))
	$(if $(MANUALS),,@echo 'No manual pages are installed: they need lowdown.')
	umask 022 && mkdir -p "$(DESTDIR)$(PREFIX)" && \
	tar -C $(BUILD) -c --mode=a+rX,go-w $(PRODUCTS) $(DATA) $(MANUALS) | \
	    tar -C "$(DESTDIR)$(PREFIX)" -x --no-same-owner
	$(INSTALL_CONDA_LIBRARIES)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=prun-$(VERSION)/ -o $(TARBALL) HEAD

deb: dist
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -C $(BUILD)/deb -xf $(TARBALL)
	cd $(BUILD)/deb/prun-$(VERSION) && cp -R $(PACKAGING)/debian . && \
	sed -i -e 's/@VERSION@/$(VERSION)/' -e "s/@MAINTAINER@/$(MAINTAINER)/" \
	    -e "s/@DATE@/$$(date -R -r Makefile)/" debian/control debian/changelog && \
	env -u MAKEFLAGS -u BUILD -u CONDA_FOLDER dpkg-buildpackage --build=binary --no-sign
