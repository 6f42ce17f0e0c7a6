#include "symbolize/elf_file.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/support.h"
#include "format/folder.h"

enum { LONGEST_BUILD_ID = 32 };

Elf *elf_file_from_descriptor(int fd)
{
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        return NULL;
    }
    return elf;
}

Elf *elf_file_open(const char *path)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    return elf_file_from_descriptor(fd);
}

Elf *elf_file_unpack(int fd)
{
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : dwelf_elf_begin(fd);
    if (elf && elf_kind(elf) == ELF_K_ELF) {
        /* An image that was unpacked into memory needs no descriptor, and refuses this. */
        elf_cntl(elf, ELF_C_FDREAD);
        return elf;
    }
    elf_end(elf);
    return NULL;
}

char *build_id_text(const void *bytes, size_t size)
{
    size = MIN(size, LONGEST_BUILD_ID);
    char *text = xcalloc(2 * size + 1, 1);
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
    return text;
}

uint32_t elf_file_checksum(Elf *elf)
{
    size_t size = 0;
    const char *contents = elf_rawfile(elf, &size);
    return crc32_z(0, (const Bytef *)contents, size);
}

char *elf_file_id(Elf *elf)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return size > 0 ? build_id_text(bytes, size) : formatted("crc%08x", elf_file_checksum(elf));
}

Elf *elf_file_open_matching(const char *path, const char *id)
{
    Elf *elf = elf_file_open(path);
    AUTO_FREE char *found = elf ? elf_file_id(elf) : NULL;
    if (found && strcmp(found, id) == 0)
        return elf;
    elf_end(elf);
    return NULL;
}

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (found && header->sh_type != SHT_NOBITS && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

bool elf_file_code_section(Elf *elf, uint64_t address, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && (header->sh_flags & SHF_EXECINSTR) &&
            address - header->sh_addr < header->sh_size)
            return true;
    return false;
}

Elf_Data *elf_file_section_data(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(elf, name, &header);
    if (section && (header.sh_flags & SHF_COMPRESSED))
        elf_compress(section, 0, 0);
    return section ? elf_getdata(section, NULL) : NULL;
}

static const unsigned char *file_bytes(Elf *elf, uint64_t offset, size_t size)
{
    size_t file_size = 0;
    const char *contents = elf_rawfile(elf, &file_size);
    return offset < file_size && size <= file_size - offset
               ? (const unsigned char *)contents + offset
               : NULL;
}

const unsigned char *elf_file_bytes_at(Elf *elf, uint64_t address, size_t size)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return file_bytes(elf, segment.p_offset + (address - segment.p_vaddr), size);
    return NULL;
}

bool elf_file_segment(Elf *elf, GElf_Word type, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(elf, i, segment); i++)
        if (segment->p_type == type)
            return true;
    return false;
}

Elf_Data *elf_file_data_from(Elf *elf, uint64_t address, Elf_Type type)
{
    GElf_Phdr segment;
    size_t unit = gelf_fsize(elf, type, 1, EV_CURRENT);
    for (int i = 0; unit && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t skipped = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && skipped < segment.p_filesz)
            return elf_getdata_rawchunk(elf, (int64_t)(segment.p_offset + skipped),
                                        (segment.p_filesz - skipped) / unit * unit, type);
    }
    return NULL;
}

bool elf_has_dwarf(Elf *elf)
{
    GElf_Shdr header;
    return elf && (elf_file_section(elf, ".debug_info", &header) ||
                   elf_file_section(elf, ".zdebug_info", &header));
}
