/* An ELF file on disk. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* NULL if it is no ELF file. Neither keeps a descriptor; end the result with elf_end(). */
Elf *elf_file_open(const char *path);
Elf *elf_file_from_descriptor(int fd);
/* The same for one that is compressed as a whole. */
Elf *elf_file_unpack(int fd);

/* The caller frees these. An id is the build id in hex, else "crc" and the file's checksum. */
char *build_id_text(const void *bytes, size_t size);
char *elf_file_id(Elf *elf);
uint32_t elf_file_checksum(Elf *elf);
/* NULL unless the file at `path` has this id. */
Elf *elf_file_open_matching(const char *path, const char *id);

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header);
bool elf_has_dwarf(Elf *elf);
/* The executable section that holds the address. */
bool elf_file_code_section(Elf *elf, uint64_t address, GElf_Shdr *header);
/* A section's contents, unpacked if they are compressed; or NULL. */
Elf_Data *elf_file_section_data(Elf *elf, const char *name);
/* The `size` bytes that are loaded at `address`, or NULL. */
const unsigned char *elf_file_bytes_at(Elf *elf, uint64_t address, size_t size);
/* The first of this type. */
bool elf_file_segment(Elf *elf, GElf_Word type, GElf_Phdr *segment);
/* What is loaded from `address` to the end of its segment, or NULL. It lives as long as `elf`. */
Elf_Data *elf_file_data_from(Elf *elf, uint64_t address, Elf_Type type);
