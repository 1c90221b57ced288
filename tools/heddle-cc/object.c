#include "tools/heddle-cc/object.h"

#include "tools/heddle-cc/support.h"

#include <elf.h>
#include <errno.h>
#include <string.h>

/* The object is fresh from clang, so its offsets are trusted. */
typedef struct object {
    char *bytes;
    const Elf64_Shdr *sections;
} object;

static void *contents(const object *o, const Elf64_Shdr *section)
{
    return o->bytes + section->sh_offset;
}

static const Elf64_Sym *find_symbol(const object *o, const Elf64_Shdr *table, const char *name)
{
    const Elf64_Sym *symbols = contents(o, table);
    const char *names = contents(o, &o->sections[table->sh_link]);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (strcmp(names + symbols[i].st_name, name) == 0)
            return &symbols[i];
    return NULL;
}

/* `list` holds the relocations that fill an array of constructors. Returns whether it changed. */
static bool move_to_front(const object *o, const Elf64_Shdr *list)
{
    const Elf64_Shdr *table = &o->sections[list->sh_link];
    const Elf64_Sym *symbols = contents(o, table),
                    *wanted = find_symbol(o, table, "__cuda_module_ctor");
    Elf64_Rela *entries = contents(o, list);
    for (size_t i = 1; wanted && i < list->sh_size / sizeof *entries; i++) {
        const Elf64_Sym *base = &symbols[ELF64_R_SYM(entries[i].r_info)];
        if (base->st_shndx != wanted->st_shndx ||
            base->st_value + (uint64_t)entries[i].r_addend != wanted->st_value)
            continue;
        for (size_t earlier = 0; earlier < i; earlier++)
            entries[earlier].r_offset += sizeof(Elf64_Addr);
        entries[i].r_offset = 0;
        return true;
    }
    return false;
}

void hd_cc_register_first(const char *object_path)
{
    hd_text file = {0};
    if (!hd_text_read_file(&file, object_path))
        hd_cc_fail("cannot read '%s': %s", object_path, strerror(errno));
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.data;
    if (file.length >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
        object o = {file.data, (const Elf64_Shdr *)(file.data + header->e_shoff)};
        size_t count = header->e_shnum ? header->e_shnum : o.sections[0].sh_size;
        for (const Elf64_Shdr *s = o.sections; s < o.sections + count; s++)
            if (s->sh_type == SHT_RELA && o.sections[s->sh_info].sh_type == SHT_INIT_ARRAY &&
                move_to_front(&o, s))
                hd_cc_write(object_path, file.data, file.length);
    }
    hd_text_free(&file);
}
