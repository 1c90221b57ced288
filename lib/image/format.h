/* The layout of a fatbin, which is little-endian. */
#ifndef HD_IMAGE_FORMAT_H
#define HD_IMAGE_FORMAT_H

#include "util/base.h"

#define HD_WRAPPER_MAGIC UINT32_C(0x466243B1)
#define HD_FATBIN_MAGIC UINT32_C(0xBA55ED50)
#define HD_LTO_IR_MAGIC UINT32_C(0x7F4E43ED)

typedef struct hd_wrapper {
    uint32_t magic, version;
    const void *image;
    const void *const *parts; /* in version 2: each object's fatbin, then a null */
} hd_wrapper;

typedef struct hd_fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size; /* of the entries */
} hd_fatbin_header;

/* The whole header may be longer. Offsets count from its start. */
typedef struct hd_entry_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t compressed_size;
    uint32_t options_at; /* of an hd_entry_options, or 0 */
    uint16_t minor, major;
    uint32_t architecture, name_at, name_length;
    uint64_t flags, reserved, full_size;
} hd_entry_header;

/* Where the options for the GPU's assembler lie. */
typedef struct hd_entry_options {
    uint32_t at, length;
} hd_entry_options;

enum { HD_ENTRY_64_BIT_LINUX = 0x11, HD_ENTRY_LZ4 = 0x2000, HD_ENTRY_ZSTD = 0x8000 };
enum { HD_ENTRY_EXACT = 0x100000, HD_ENTRY_FAMILY = 0x200000 }; /* sm_90a, sm_120f */

#endif
