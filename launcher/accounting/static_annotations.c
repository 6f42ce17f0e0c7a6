#include "launcher/accounting/static_annotations.h"

#include "launcher/accounting/program_symbols.h"
#include "launcher/cli/messages.h"

static const struct annotation_library {
    const char *symbols;
    const char *title;
    const char *remedy;
    unsigned other_ways; /* a bit for each API that it can pass its regions on to */
} libraries[] = {
    {"Tau_start_timer*", "TAU", "link it as a shared library, as with tau_cc.sh -optShared", 0},
    {"_ZN4cali7Caliper5begin*", "Caliper",
     "link it as a shared library, or set CALI_SERVICES_ENABLE=nvtx",
     1U << API_NVTX | 1U << API_ITT},
    {"perfflow_weave_before*", "PerfFlowAspect", "link its runtime as a shared library", 0},
};

void static_annotations_warn(const struct profile *profile)
{
    const char *program = program_to_inspect(profile), *symbols[COUNT_OF(libraries)];
    TABLE_EACH (library, libraries)
        symbols[library - libraries] = library->symbols;
    unsigned found = program ? program_defines(program, symbols, COUNT_OF(symbols)) : 0, apis = 0;
    ARRAY_EACH (region, profile->regions)
        apis |= 1U << region->api;
    TABLE_EACH (library, libraries)
        if ((found >> (library - libraries) & 1) && !(apis & library->other_ways))
            warn("%s is linked into %s, where prun cannot see its regions; %s", library->title,
                 file_name(program), library->remedy);
}
