#include "symbolize/dynamic_table.h"

#include "base/support.h"
#include "symbolize/elf_file.h"

static Elf_Data *table_of(Elf *elf, GElf_Sxword tag, Elf_Type type)
{
    GElf_Phdr segment;
    if (!elf_file_segment(elf, PT_DYNAMIC, &segment))
        return NULL;
    Elf_Data *entries = elf_file_data_from(elf, segment.p_vaddr, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == tag)
            return elf_file_data_from(elf, entry.d_un.d_ptr, type);
    return NULL;
}

/* Beyond the end it gives 1, which ends a chain. */
static uint32_t word_at(const Elf_Data *words, size_t index)
{
    return index < words->d_size / sizeof(uint32_t) ? ((const uint32_t *)words->d_buf)[index] : 1;
}

/* The table does not state its length: the last symbol ends the chain that starts last. */
static size_t count_from_gnu_hash(const Elf_Data *words)
{
    enum { BUCKET_COUNT, FIRST_SYMBOL, BLOOM_SIZE, HEADER_WORDS = 4 };
    size_t buckets = HEADER_WORDS + (size_t)word_at(words, BLOOM_SIZE) * 2;
    size_t chains = buckets + word_at(words, BUCKET_COUNT), last = 0;
    for (size_t i = buckets; i < MIN(chains, words->d_size / sizeof(uint32_t)); i++)
        last = MAX(last, word_at(words, i));
    while (last && !(word_at(words, chains + last - word_at(words, FIRST_SYMBOL)) & 1))
        last++;
    return last + 1;
}

struct dynamic_table dynamic_table_read(Elf *elf)
{
    enum { CHAIN_COUNT = 1 };
    const Elf_Data *hash = table_of(elf, DT_HASH, ELF_T_WORD);
    const Elf_Data *gnu_hash = table_of(elf, DT_GNU_HASH, ELF_T_WORD);
    return (struct dynamic_table){
        .symbols = table_of(elf, DT_SYMTAB, ELF_T_SYM),
        .names = table_of(elf, DT_STRTAB, ELF_T_BYTE),
        .count = hash       ? word_at(hash, CHAIN_COUNT)
                 : gnu_hash ? count_from_gnu_hash(gnu_hash)
                            : 0,
    };
}

const char *dynamic_table_name(const struct dynamic_table *table, const GElf_Sym *symbol)
{
    if (!table->names || symbol->st_name >= table->names->d_size)
        return NULL;
    const char *name = (const char *)table->names->d_buf + symbol->st_name;
    return memchr(name, '\0', table->names->d_size - symbol->st_name) ? name : NULL;
}
