#include "launcher/output/module_extract.h"

#include <zlib.h>

#include "base/libraries.h"
#include "base/support.h"
#include "symbolize/elf_file.h"
#include "symbolize/machine_code.h"
#include "symbolize/packed_tables.h"

enum {
    LARGEST_WHOLE_BYTES = 128 << 10,
    /* Of machine code without DWARF, and of the constants among which jump tables lie. */
    MOST_OPTIONAL_BYTES = 1 << 20,
    /* Compressing more would hold up the end of a short job. */
    MOST_COMPRESSED_BYTES = 32 << 20,
    MOST_RESOLVER_BYTES = 1024,
    MOST_SEGMENTS = 4096,
    MOST_SECTIONS = 4096,
    ALIGNMENT = 8,
};

struct piece {
    uint64_t old_offset;
    uint64_t size;
    struct bytes made; /* if it is not from the module's file */
};

/* The new file has its header, the pieces, and then the two tables. */
struct extract {
    Elf *elf;
    bool wants_dwarf;
    bool wants_code;
    ARRAY(struct piece) pieces;
    ARRAY(GElf_Phdr) segments;
    ARRAY(GElf_Shdr) sections;
    uint64_t end; /* of the pieces */
};

bool module_wants_extract(Elf *elf)
{
    size_t size = 0, sections = 0;
    GElf_Shdr header;
    elf_getshdrnum(elf, &sections);
    elf_rawfile(elf, &size);
    return size > LARGEST_WHOLE_BYTES && sections < MOST_SECTIONS &&
           gelf_getclass(elf) == ELFCLASS64 && elf_file_section(elf, ".text", &header);
}

/* Some patterns are for the end of a path. */
static bool is_named_by_symbols(const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        for (const char *comma = PYTHON_BINDINGS "," ARRAY_EXTENSIONS; comma;
             comma = strchr(comma + 1, ','))
            if (library_matches(slash + 1, comma + (*comma == ',')))
                return true;
    return library_is(path, NAMED_BY_SYMBOLS);
}

static bool is_wanted(const struct extract *extract, const GElf_Shdr *header, const char *name)
{
    static const char for_names[] = ".plt*,.gnu_debug*";
    static const char for_source[] = ".*debug_info,.*debug_abbrev,.*debug_line*,.*debug_str*,"
                                     ".*debug_addr,.*debug_ranges,.*debug_rnglists,.*debug_types,"
                                     ".debug_sup";
    if (header->sh_type == SHT_NOTE || library_is(name, for_names))
        return true;
    if (header->sh_flags & SHF_EXECINSTR)
        return extract->wants_code;
    if (strcmp(name, ".rodata") == 0)
        return extract->wants_code && header->sh_size <= MOST_OPTIONAL_BYTES;
    return extract->wants_dwarf && library_is(name, for_source);
}

/* Returns its new offset. What is loaded gets a segment of its own, so that readers find no bytes
 * at an address that was left out. */
static uint64_t add_piece(struct extract *extract, const GElf_Shdr *part)
{
    uint64_t offset = extract->end;
    *ARRAY_ADD(extract->pieces) = (struct piece){part->sh_offset, part->sh_size, {0}};
    extract->end += roundup(part->sh_size, ALIGNMENT);
    if (part->sh_flags & SHF_ALLOC)
        *ARRAY_ADD(extract->segments) = (GElf_Phdr){.p_type = PT_LOAD,
                                                    .p_flags = PF_R,
                                                    .p_offset = offset,
                                                    .p_vaddr = part->sh_addr,
                                                    .p_filesz = part->sh_size,
                                                    .p_memsz = part->sh_size};
    return offset;
}

static void add_sections(struct extract *extract)
{
    size_t count = 0, names = 0;
    elf_getshdrnum(extract->elf, &count);
    elf_getshdrstrndx(extract->elf, &names);
    for (size_t i = 0; i < count; i++) {
        GElf_Shdr *header = ARRAY_ADD(extract->sections);
        if (!gelf_getshdr(elf_getscn(extract->elf, i), header) || !i)
            continue;
        const char *name = elf_strptr(extract->elf, names, header->sh_name);
        if (header->sh_type != SHT_NOBITS && name &&
            (i == names || is_wanted(extract, header, name))) {
            header->sh_offset = add_piece(extract, header);
        } else {
            header->sh_type = SHT_NOBITS;
            header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
            header->sh_offset = 0;
        }
    }
}

static void add_packed_table(struct extract *extract, uint32_t type)
{
    struct bytes table = packed_table_make(extract->elf, type);
    GElf_Shdr *header = ARRAY_ADD(extract->sections);
    *header = (GElf_Shdr){.sh_type = type, .sh_size = table.size};
    header->sh_offset = add_piece(extract, header);
    extract->pieces.items[extract->pieces.count - 1].made = table;
}

static void add_code_at(struct extract *extract, uint64_t address, uint64_t size)
{
    GElf_Shdr code;
    if (extract->segments.count >= MOST_SEGMENTS ||
        !elf_file_code_section(extract->elf, address, &code))
        return;
    uint64_t skipped = address - code.sh_addr;
    code.sh_addr = address;
    code.sh_offset += skipped;
    code.sh_size = MIN(size, code.sh_size - skipped);
    add_piece(extract, &code);
}

/* A stripped program's entry leads to main, and an ifunc's resolver to its implementations. */
static void add_code_that_names(struct extract *extract, uint64_t entry)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *symbols = elf_getdata(elf_file_section(extract->elf, ".dynsym", &header), NULL);
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC && symbol.st_size <= MOST_RESOLVER_BYTES)
            add_code_at(extract, symbol.st_value, symbol.st_size);
    add_code_at(extract, entry, LONGEST_ENTRY_CODE);
}

static bool write_padded(gzFile out, const void *data, size_t size)
{
    static const char zeros[ALIGNMENT];
    size_t padding = -size % ALIGNMENT;
    return gzfwrite(data, 1, size, out) == size && gzfwrite(zeros, 1, padding, out) == padding;
}

/* Not through libelf's mapping, which would fault if the file were cut meanwhile. */
static bool write_piece(gzFile out, int from, struct piece piece)
{
    if (piece.made.size)
        return write_padded(out, piece.made.data, piece.size);
    char block[1 << 16];
    for (uint64_t done = 0; done < piece.size; done += sizeof block) {
        size_t size = MIN(piece.size - done, sizeof block);
        if (pread(from, block, size, (off_t)(piece.old_offset + done)) != (ssize_t)size ||
            !write_padded(out, block, size))
            return false;
    }
    return true;
}

static bool write_extract(const struct extract *extract, GElf_Ehdr header, int from, int to)
{
    size_t segments_size = extract->segments.count * sizeof(GElf_Phdr);
    header.e_phoff = extract->end;
    header.e_phnum = extract->segments.count;
    header.e_shnum = extract->sections.count;
    header.e_shoff = extract->end + segments_size;
    gzFile out = gzdopen(dup(to), extract->end > MOST_COMPRESSED_BYTES ? "wb0" : "wb1");
    bool is_written = out && write_padded(out, &header, sizeof header);
    ARRAY_EACH (piece, extract->pieces)
        is_written = is_written && write_piece(out, from, *piece);
    is_written =
        is_written && write_padded(out, extract->segments.items, segments_size) &&
        write_padded(out, extract->sections.items, extract->sections.count * sizeof(GElf_Shdr));
    return gzclose(out) == Z_OK && is_written;
}

bool module_extract_write(Elf *elf, int from, const char *path, int to)
{
    GElf_Ehdr header;
    GElf_Shdr section;
    if (!gelf_getehdr(elf, &header))
        return false;
    struct extract extract = {elf, !is_named_by_symbols(path), .end = sizeof header};
    extract.wants_code =
        extract.wants_dwarf && (elf_has_dwarf(elf) || (elf_file_section(elf, ".text", &section) &&
                                                       section.sh_size <= MOST_OPTIONAL_BYTES));
    add_sections(&extract);
    for (uint32_t type = PACKED_SYMBOLS; type <= PACKED_FUNCTIONS; type++)
        add_packed_table(&extract, type);
    if (!extract.wants_code)
        add_code_that_names(&extract, header.e_entry);
    bool is_written = write_extract(&extract, header, from, to);
    ARRAY_EACH (piece, extract.pieces)
        bytes_free(&piece->made);
    free(extract.pieces.items);
    free(extract.segments.items);
    free(extract.sections.items);
    return is_written;
}
