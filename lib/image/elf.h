/* ELF files in memory: programs, libraries, objects and cubins. Nothing in a file is trusted, and
 * each function finds nothing in one that is not 64-bit ELF. Results point into the file. */
#ifndef HD_IMAGE_ELF_H
#define HD_IMAGE_ELF_H

#include "image/bytes.h"

/* Whether it starts as ELF does. Stops at a zero byte, so the size may be unknown. */
bool hd_elf_has_magic(hd_bytes file);

/* A shared object for a host, and not a cubin. */
bool hd_elf_is_host_library(hd_bytes file);

/* A GPU's machine code, or what Heddle gives in its place. */
bool hd_elf_is_cubin(hd_bytes file);

/* The contents of the first section of that name; empty if there is none, or if it is cut short. */
hd_bytes hd_elf_section(hd_bytes file, const char *name);

/* The table of its segments, which is also what the dynamic loader has of it. */
hd_bytes hd_elf_program_headers(hd_bytes file);

typedef struct hd_elf_segment {
    uint64_t address, size, alignment; /* in memory */
} hd_elf_segment;

/* The first of a PT_ type; zeros if there is none. */
hd_elf_segment hd_elf_find_segment(hd_bytes file, uint32_t type);

typedef enum hd_elf_table { HD_ELF_LINKER_SYMBOLS, HD_ELF_DYNAMIC_SYMBOLS } hd_elf_table;

typedef struct hd_elf_symbols {
    hd_bytes entries, names;
} hd_elf_symbols;

typedef struct hd_elf_symbol {
    const char *name;
    uint64_t value, size;
    uint16_t section;
    bool is_defined, is_common, is_data, is_function, is_thread_local;
    bool is_global; /* neither local nor weak */
} hd_elf_symbol;

hd_elf_symbols hd_elf_symbol_table(hd_bytes file, hd_elf_table which);

/* False after the last. */
bool hd_elf_symbol_at(hd_elf_symbols table, size_t index, hd_elf_symbol *symbol);

bool hd_elf_find_definition(hd_elf_symbols table, const char *name, hd_elf_symbol *symbol);

bool hd_elf_imports(hd_bytes file, const char *name);

/* The libraries that it needs, from 0; null after the last. */
const char *hd_elf_needed_library(hd_bytes file, size_t index);

/* Null if it has none. */
const char *hd_elf_soname(hd_bytes file);

/* Whether it has a DT_INIT function, which the C library's start files normally supply. */
bool hd_elf_has_initializer(hd_bytes file);

/* Whether its code expects thread-local variables at a fixed distance from the thread pointer. */
bool hd_elf_needs_static_tls(hd_bytes file);

/* Whether it does, or exports such variables to other objects, which may. */
bool hd_elf_may_need_static_tls(hd_bytes file);

/* Edits a relocatable object so that the named constructor runs before the others of its list.
 * Returns whether anything changed. */
bool hd_elf_run_constructor_first(void *object, size_t size, const char *name);

#endif
