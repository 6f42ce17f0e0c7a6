# make          builds build/bin and build/lib; installs nothing
# make demo     installs what is missing, then profiles an example
# make check    installs what is missing, then runs the tests
# make soak     runs the corpus of awkward programs 50 times over
# make bench    measures prun beside its peers
# make lint     formatting, static analysis, and warnings as errors under gcc and clang
# make install  copies to $(DESTDIR)$(PREFIX); make dist and make deb give a tarball and a package

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
LANGUAGE := -std=c11 -D_GNU_SOURCE -I.
# One set of objects serves the programs and the sampler.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -fasynchronous-unwind-tables \
          -ffunction-sections $(CPPFLAGS) $(CFLAGS) -MMD -MP

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))
objects_in = $(call objects,$(wildcard $(addsuffix /*.c,$(1))))
BASE := $(call objects_in,base)
FORMAT := $(call objects_in,format) $(BASE)
SYMBOLIZE := $(call objects_in,symbolize)
UNWIND := $(call objects_in,shm unwind unwind/python) $(call objects,unwind/arch/$(ARCH).c)
LAUNCHER := $(call objects_in,$(addprefix launcher/,cli events job output watch accounting recorder)) \
            $(call objects_in,launcher/watch/generated launcher/accounting/devices) \
            $(call objects,$(addprefix symbolize/,elf_file.c eh_frame.c packed_tables.c spans.c))
SUPERVISOR := $(call objects_in,launcher/cli launcher/supervise) \
              $(call objects,$(addprefix shm/,container_command.c injection.c route.c target.c))
REPORTS := $(call objects_in,reports/* reports/*/*)
SAMPLER := $(call objects_in,$(addprefix sampler/,core signals loader hooks calls regions python devices)) \
           $(call objects,$(addprefix sampler/arch/$(ARCH)_,entry.S tasks.S bindings.S))
SHIM := $(call objects,sampler/shim/shim.c sampler/arch/$(ARCH)_stubs.S)
GUARD := $(call objects,sampler/guard/guard.c sampler/loader/restart.c shm/injection.c shm/target.c)
API := $(call objects_in,sampler/api)
COLLECTOR := $(call objects_in,sampler/collector) $(call objects,sampler/api/find_bridge.c)
GPU := $(call objects_in,sampler/gpu)
CATALOG := $(call objects_in,launcher/events/catalog) $(call objects,base/allocation.c)
DECODER := $(call objects_in,launcher/watch/generated/decoder) $(SYMBOLIZE) $(BASE)

# Without OTF2 3, prun-report only lacks that format.
OTF2_LIBRARIES := $(shell pkg-config --silence-errors --libs 'otf2 >= 3' 2>/dev/null)
OTF2_FLAGS := $(if $(OTF2_LIBRARIES),-DHAVE_OTF2 $(shell pkg-config --cflags otf2))
REPORT_LIBRARIES := -ldw -lelf -ljansson -lz -l:libstdc++.so.6 -lm -pthread
LAUNCHER_LIBRARIES := -lunwind-$(ARCH) $(REPORT_LIBRARIES) -ldl
SYMBOLIZE_LIBRARIES := -lcapstone
# Nothing may be bound lazily in a signal handler.
SHARED := -shared -Wl,-z,now,-z,defs

PRODUCTS := bin/prun bin/prun-record bin/prun-report lib/prun/prun-recorder lib/prun/libprun-guard.so \
            lib/prun/libprun-sampler.so lib/prun/libprun-gpu.so \
            lib/prun/libprun-preload.so lib/prun/libprun-collector.so lib/libprun.so.0 \
            lib/libprun.so lib/prun/libprun-events.so lib/prun/libprun-decoder.so \
            $(wildcard include/*.h)

.PHONY: all clean demo
all: $(addprefix $(BUILD)/,$(PRODUCTS))

# The supervisor needs libc alone, so that no missing library can end a job. The linker drops the
# functions that use others.
$(BUILD)/bin/prun: $(SUPERVISOR) $(BASE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections,--as-needed -o $@ $^ -pthread

RECORDER_COPY := $(BUILD)/obj/prun-recorder
$(BUILD)/lib/prun/prun-recorder $(RECORDER_COPY): $(LAUNCHER) $(UNWIND) $(FORMAT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(if $(filter $@,$(RECORDER_COPY)),-s) -o $@ $^ $(LAUNCHER_LIBRARIES)

$(BUILD)/obj/launcher/supervise/recorder_exec.o: $(RECORDER_COPY)
$(BUILD)/obj/launcher/supervise/recorder_exec.o: private LANGUAGE += -DRECORDER_COPY='"$(RECORDER_COPY)"'

$(BUILD)/bin/prun-record: $(BUILD)/bin/prun
	ln -sf prun $@

$(BUILD)/bin/prun-report: $(REPORTS) $(SYMBOLIZE) $(FORMAT)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(REPORT_LIBRARIES) $(SYMBOLIZE_LIBRARIES) $(OTF2_LIBRARIES)

# The sampler must bring no libpthread: see sampler/hooks/hooks.h. Where libunwind would, through
# liblzma, the sampler passes for that library: see sampler/core/libunwind_imports.c.
library_needs = $(shell grep -ls $(2).so "$$($(CC) -print-file-name=$(1).so)")
AS_LZMA := -Wl,-soname,liblzma.so.5
SAMPLER_NAME = $(and $(call library_needs,libunwind-$(ARCH),liblzma), \
                     $(call library_needs,liblzma,libpthread),$(AS_LZMA))

$(BUILD)/lib/prun/libprun-sampler.so: $(SAMPLER) $(UNWIND)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) $(SAMPLER_NAME) -o $@ $^ -lunwind-$(ARCH) -ldl

# Before glibc 2.34, it brings along the libraries whose functions it stands in for.
# A loader ends the program if a preloaded library needs a newer glibc. So this one is linked
# without libc, which leaves its imports without versions.
$(BUILD)/lib/prun/libprun-preload.so: $(SHIM) sampler/shim/versions.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now -o $@ $(SHIM) -Wl,--version-script=$(lastword $^) \
	    -nodefaultlibs -lgcc -Wl,--no-as-needed -l:libpthread.so.0 -l:libutil.so.1 -l:libdl.so.2

$(BUILD)/lib/prun/libprun-guard.so: $(GUARD)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) -o $@ $^

# Programs keep pointers into these after they have closed them.
$(BUILD)/lib/prun/libprun-collector.so: $(COLLECTOR)
$(BUILD)/lib/prun/libprun-gpu.so: $(GPU)
$(BUILD)/lib/prun/libprun-collector.so $(BUILD)/lib/prun/libprun-gpu.so:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) -Wl,-z,nodelete -o $@ $^ -pthread -ldl

# Only this links PAPI and libpfm, so that a node without them still samples.
$(BUILD)/lib/prun/libprun-events.so: $(CATALOG)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) -o $@ $^ -lpapi -lpfm -lm

# Likewise for Capstone. The linker drops the functions that need other libraries.
$(BUILD)/lib/prun/libprun-decoder.so: $(DECODER)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) -Wl,--gc-sections -o $@ $^ $(SYMBOLIZE_LIBRARIES) -pthread

$(BUILD)/lib/libprun.so.0: $(API)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) -Wl,-soname,$(@F) -o $@ $^ -pthread

$(BUILD)/lib/libprun.so: $(BUILD)/lib/libprun.so.0
	ln -sf $(<F) $@

$(BUILD)/include/%: include/%
	install -D -m 644 $< $@

$(BUILD)/obj/%.o: %.c | $(BUILD)/have-packages
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/obj/%.o: %.S | $(BUILD)/have-packages
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/obj/reports/page/page.o: $(wildcard $(addprefix reports/page/,*.html *.css script/*.js))
$(BUILD)/obj/reports/export/otf2.o: LANGUAGE += $(OTF2_FLAGS)

$(BUILD)/have-packages: contrib/packages.txt
	@contrib/packages.sh verify $(CC) $(CPPFLAGS)
	@mkdir -p $(@D) && touch $@

clean:
	rm -rf $(BUILD)

demo:
	contrib/packages.sh install build
	$(MAKE) all
	rm -rf $(BUILD)/demo && mkdir $(BUILD)/demo
	$(CC) -O2 -g -o $(BUILD)/demo/heat contrib/heat.c -lm
	$(BUILD)/bin/prun -o $(BUILD)/demo/experiment $(BUILD)/demo/heat
	$(BUILD)/bin/prun-report $(BUILD)/demo/experiment

include $(sort $(wildcard contrib/packaging/*.mk))
-include tests/tests.mk $(filter-out tests/tests.mk,$(wildcard tests/*.mk))
-include $(wildcard $(addprefix $(BUILD)/obj/,*/*.d */*/*.d */*/*/*.d */*/*/*/*.d))
