#include "symbolize/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/map.h"
#include "symbolize/elf_file.h"

/* Only the fixed-size encodings occur in linked programs. 0 for any other. */
static size_t encoded_size(unsigned encoding)
{
    switch (encoding & 7) {
    case DW_EH_PE_udata4:
        return 4;
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
        return 8;
    default:
        return 0;
    }
}

static uint64_t decode(const uint8_t *at, unsigned encoding)
{
    uint64_t value = 0;
    memcpy(&value, at, encoded_size(encoding));
    return (encoding & 0xf) == DW_EH_PE_sdata4 ? (uint64_t)(int32_t)value : value;
}

static unsigned address_encoding(const Dwarf_CIE *cie)
{
    const uint8_t *data = cie->augmentation_data;
    size_t at = 0;
    for (const char *letter = cie->augmentation; *letter && at < cie->augmentation_data_size;
         letter++) {
        if (*letter == 'R')
            return data[at];
        if (*letter == 'P')
            at += 1 + encoded_size(data[at]);
        at += *letter == 'L';
    }
    return DW_EH_PE_absptr;
}

/* Without section headers, the index still says where the table starts. A zero length ends it. */
static Elf_Data *find_table(Elf *elf, uint64_t *address)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(elf, ".eh_frame", &header);
    if (section) {
        *address = header.sh_addr;
        return elf_rawdata(section, NULL);
    }
    enum { POINTER_ENCODING = 1, POINTER = 4, BYTES = 8 };
    GElf_Phdr segment;
    const unsigned char *index = elf_file_segment(elf, PT_GNU_EH_FRAME, &segment)
                                     ? elf_file_bytes_at(elf, segment.p_vaddr, BYTES)
                                     : NULL;
    if (!index || index[POINTER_ENCODING] != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        return NULL;
    *address = segment.p_vaddr + POINTER + decode(index + POINTER, DW_EH_PE_sdata4);
    return elf_file_data_from(elf, *address, ELF_T_BYTE);
}

span_list eh_frame_functions(Elf *elf)
{
    span_list functions = {0};
    uint64_t address = 0;
    Elf_Data *data = find_table(elf, &address);
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    struct map encodings = {0};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next;
         data && dwarf_next_cfi(identity, data, true, offset, &next, &entry) == 0; offset = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            *map_at(&encodings, 0, offset) = address_encoding(&entry.cie);
            continue;
        }
        unsigned encoding = *map_at(&encodings, 0, entry.fde.CIE_pointer);
        size_t size = encoded_size(encoding);
        if (!size || (size_t)(entry.fde.end - entry.fde.start) < 2 * size)
            continue;
        uint64_t start = decode(entry.fde.start, encoding);
        if ((encoding & 0x70) == DW_EH_PE_pcrel)
            start += address + (entry.fde.start - (const uint8_t *)data->d_buf);
        *ARRAY_ADD(functions) = (struct span){
            start, start + decode(entry.fde.start + size, encoding), address + offset};
    }
    map_free(&encodings);
    spans_sort(&functions);
    return functions;
}
