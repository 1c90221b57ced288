/* Writes fatbins as nvcc does. */
#ifndef HD_TESTS_PTX_FATBIN_WRITER_H
#define HD_TESTS_PTX_FATBIN_WRITER_H

#include "util/text.h"

typedef enum packing { RAW, LZ4, ZSTD, PACKING_COUNT } packing;
typedef enum entry_kind { PTX_ENTRY = 1, MACHINE_CODE_ENTRY = 2, LTO_IR_ENTRY = 8 } entry_kind;

/* The offsets of some fields in a fatbin whose first entry follows its header. */
enum { FATBIN_SIZE_AT = 8, FIRST_ENTRY_AT = 16, FIRST_FULL_SIZE_AT = FIRST_ENTRY_AT + 56 };
enum { ENTRY_HEADER_BYTES = 80 };

typedef struct fatbin_wrapper {
    uint32_t magic, version;
    const void *image;
    const void *const *parts;
} fatbin_wrapper;

enum { WRAPPER_MAGIC = 0x466243B1 };

/* Added to an architecture, they make sm_90 into sm_90a, and sm_120 into sm_120f. */
enum { SUFFIX_A = 0x100000, SUFFIX_F = 0x200000 };

/* Starts the fatbin if it is empty. */
void add_entry(hd_text *fatbin, entry_kind kind, uint32_t architecture, packing how,
               const char *text);
void add_binary_entry(hd_text *fatbin, entry_kind kind, uint32_t architecture, packing how,
                      const void *bytes, size_t full);

/* The same, for raw PTX of sm_75 with options for the GPU's assembler. */
void add_entry_with_options(hd_text *fatbin, const char *text, const char *options);

#endif
