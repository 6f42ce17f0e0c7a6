#include "launcher/accounting/static_annotations.h"

#include "launcher/cli/messages.h"
#include "symbolize/elf_file.h"

static const struct annotation_library {
    const char *symbol_prefix;
    const char *title;
    const char *remedy;
    unsigned other_ways; /* a bit for each API that it can pass its regions on to */
} libraries[] = {
    {"Tau_start_timer", "TAU", "link it as a shared library, as with tau_cc.sh -optShared", 0},
    {"_ZN4cali7Caliper5begin", "Caliper",
     "link it as a shared library, or set CALI_SERVICES_ENABLE=nvtx",
     1U << API_NVTX | 1U << API_ITT},
    {"perfflow_weave_before", "PerfFlowAspect", "link its runtime as a shared library", 0},
};

/* A bit for each of `libraries` that the file defines. */
static unsigned libraries_in(const char *path)
{
    Elf *elf = elf_file_open(path);
    GElf_Shdr header;
    Elf_Scn *section = elf ? elf_file_section(elf, ".symtab", &header) : NULL;
    if (elf && !section)
        section = elf_file_section(elf, ".dynsym", &header);
    Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
    unsigned found = 0;
    GElf_Sym symbol;
    for (int i = symbols ? (int)header.sh_info : 0; symbols && gelf_getsym(symbols, i, &symbol);
         i++) {
        const char *name =
            symbol.st_shndx == SHN_UNDEF ? NULL : elf_strptr(elf, header.sh_link, symbol.st_name);
        TABLE_EACH (library, libraries)
            if (name && starts_with(name, library->symbol_prefix))
                found |= 1U << (library - libraries);
    }
    elf_end(elf);
    return found;
}

static const char *main_program(const struct profile *profile)
{
    ARRAY_EACH (thread, profile->threads)
        if ((thread->flags & THREAD_MAIN) && thread->program)
            return profile->modules.items[thread->program - 1].path;
    return NULL;
}

void static_annotations_warn(const struct profile *profile)
{
    /* One rank reads the symbols, so that the file system is spared. */
    const char *program = messages_is_speaker() ? main_program(profile) : NULL;
    unsigned found = program ? libraries_in(program) : 0, apis = 0;
    ARRAY_EACH (region, profile->regions)
        apis |= 1U << region->api;
    TABLE_EACH (library, libraries)
        if ((found >> (library - libraries) & 1) && !(apis & library->other_ways))
            warn("%s is linked into %s, where prun cannot see its regions; %s", library->title,
                 file_name(program), library->remedy);
}
