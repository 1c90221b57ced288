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
