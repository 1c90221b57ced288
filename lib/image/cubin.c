#include "image/cubin.h"

#include <elf.h>

/* 64-bit, little-endian, version 1, for no operating system, version 1 of this layout. */
static const char identity[EI_NIDENT] = ELFMAG "\2\1\1\377\1Heddle";

void hd_cubin_write(hd_text *cubin, hd_bytes fatbin)
{
    enum { NONE, CODE, NAMES, SECTION_COUNT };
    static const char names[24] = "\0.nv_fatbin\0.shstrtab";
    /* Some clients drop a cubin's last byte, as they would the end of a string. */
    static const char padding[8];
    Elf64_Ehdr header = {.e_type = ET_REL,
                         .e_machine = EM_NONE,
                         .e_version = EV_CURRENT,
                         .e_shoff = sizeof header + fatbin.size + sizeof names,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = SECTION_COUNT,
                         .e_shstrndx = NAMES};
    memcpy(header.e_ident, identity, sizeof identity);
    const Elf64_Shdr sections[SECTION_COUNT] = {[CODE] = {.sh_name = 1,
                                                          .sh_type = SHT_PROGBITS,
                                                          .sh_offset = sizeof header,
                                                          .sh_size = fatbin.size,
                                                          .sh_addralign = 8},
                                                [NAMES] = {.sh_name = sizeof "\0.nv_fatbin",
                                                           .sh_type = SHT_STRTAB,
                                                           .sh_offset = sizeof header + fatbin.size,
                                                           .sh_size = sizeof names,
                                                           .sh_addralign = 1}};
    hd_text_append(cubin, &header, sizeof header);
    hd_text_append(cubin, fatbin.data, fatbin.size);
    hd_text_append(cubin, names, sizeof names);
    hd_text_append(cubin, sections, sizeof sections);
    hd_text_append(cubin, padding, sizeof padding);
}

bool hd_cubin_find_fatbin(hd_bytes image, hd_bytes *fatbin)
{
    if (image.size < sizeof identity ||
        strncmp((const char *)image.data, identity, sizeof identity) != 0)
        return false;
    *fatbin = hd_bytes_after(image, HD_MIN(image.size, sizeof(Elf64_Ehdr)));
    return true;
}
