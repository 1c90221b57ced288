#include "image/origin.h"

#include "image/elf.h"
#include "image/file.h"

#include <link.h>

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* -fno-ident keeps clang's name out, so the list is trusted only where that saves much. */
static bool is_worth_judging(hd_bytes file)
{
    enum { FEW_PAGES = 8 << 20 };
    size_t code =
        hd_elf_section(file, ".nv_fatbin").size + hd_elf_section(file, "__nv_relfatbin").size;
    return !code || code > FEW_PAGES;
}

static bool file_rules_out_clang(const struct dl_phdr_info *object)
{
    hd_bytes file;
    if (!hd_map_file(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", &file))
        return false;
    /* The path may lead to another file by now. */
    hd_bytes segments = hd_elf_program_headers(file), compilers = hd_elf_section(file, ".comment");
    bool ruled_out = segments.size == object->dlpi_phnum * sizeof *object->dlpi_phdr &&
                     !memcmp(segments.data, object->dlpi_phdr, segments.size) && compilers.size &&
                     !memmem(compilers.data, compilers.size, "clang", strlen("clang")) &&
                     is_worth_judging(file);
    hd_unmap_file(file);
    return ruled_out;
}

/* A library asks for each of its images in turn, so the last answer is kept. The dynamic loader's
 * lock guards it. */
static int examine(struct dl_phdr_info *object, size_t size, void *address)
{
    static struct {
        const void *segments;
        unsigned long long loads;
        bool ruled_out;
    } last;
    (void)size;
    if (!holds(object, (uintptr_t)address))
        return 0;
    if (last.segments != object->dlpi_phdr || last.loads != object->dlpi_adds) {
        last.ruled_out = file_rules_out_clang(object);
        last.segments = object->dlpi_phdr;
        last.loads = object->dlpi_adds;
    }
    return last.ruled_out ? -1 : 1;
}

bool hd_may_come_from_clang(const void *address)
{
    return dl_iterate_phdr(examine, (void *)address) > 0;
}

static hd_bytes build_id_among(hd_bytes notes, uint64_t alignment)
{
    ElfW(Nhdr) note;
    for (uint64_t at = 0; hd_bytes_read(notes, at, &note, sizeof note);) {
        hd_bytes owner = hd_bytes_slice(notes, at + sizeof note, note.n_namesz);
        at = hd_round_up(at + sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && owner.size == sizeof ELF_NOTE_GNU &&
            !memcmp(owner.data, ELF_NOTE_GNU, owner.size))
            return hd_bytes_slice(notes, at, note.n_descsz);
        at = hd_round_up(at + note.n_descsz, alignment);
    }
    return (hd_bytes){0};
}

typedef struct id_search {
    uintptr_t address;
    hd_bytes id;
} id_search;

static int find_build_id(struct dl_phdr_info *object, size_t size, void *argument)
{
    id_search *search = argument;
    (void)size;
    if (!holds(object, search->address))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum && !search->id.size; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        hd_bytes notes = {(const uint8_t *)(object->dlpi_addr + segment->p_vaddr),
                          segment->p_memsz};
        if (segment->p_type == PT_NOTE)
            search->id = build_id_among(notes, HD_MAX(segment->p_align, 4));
    }
    return 1;
}

hd_bytes hd_build_id(const void *address)
{
    id_search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(find_build_id, &search);
    return search.id;
}
