#include "launcher/accounting/program_symbols.h"

#include "base/libraries.h"
#include "launcher/cli/messages.h"
#include "symbolize/elf_file.h"

const char *program_to_inspect(const struct profile *profile)
{
    ARRAY_EACH (thread, profile->threads)
        if ((thread->flags & THREAD_MAIN) && thread->program && messages_is_speaker())
            return profile->modules.items[thread->program - 1].path;
    return NULL;
}

unsigned program_defines(const char *path, const char *const *patterns, size_t count)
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
        for (size_t pattern = 0; name && pattern < count; pattern++)
            found |= (unsigned)library_matches(name, patterns[pattern]) << pattern;
    }
    elf_end(elf);
    return found;
}
