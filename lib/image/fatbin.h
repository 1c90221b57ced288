/* Images of device code, and the fatbin, which holds one module in a form for each architecture.
 * Only hd_fatbin_unpack reads an entry's payload. A status is a CUresult, explained in `log`.
 * An image's size is SIZE_MAX where the caller does not know it. */
#ifndef HD_IMAGE_FATBIN_H
#define HD_IMAGE_FATBIN_H

#include "image/bytes.h"
#include "image/sm.h"
#include "util/text.h"

#include <heddle/driver.h>

enum { HD_IMAGE_MAX_BYTES = 512 << 20 }; /* of a module, also after decompressing */

typedef enum hd_image_kind {
    HD_IMAGE_UNKNOWN,
    HD_IMAGE_TEXT,
    HD_IMAGE_ELF,
    HD_IMAGE_FATBIN,
    HD_IMAGE_LTO_IR, /* the private form that NVIDIA's compilers link */
    HD_IMAGE_WRAPPER /* what a compiler registers: pointers to other images */
} hd_image_kind;

hd_image_kind hd_image_kind_of(hd_bytes image);

/* A library of objects, which hd_image_kind_of takes for text. */
bool hd_image_is_archive(hd_bytes file);

/* One of the two is null. */
typedef struct hd_wrapped {
    const void *whole;
    const void *const *parts; /* separately compiled; they end in a null */
} hd_wrapped;

heddle_status hd_image_unwrap(hd_bytes wrapper, hd_wrapped *wrapped, hd_text *log);

/* Logs that a module is above HD_IMAGE_MAX_BYTES. */
heddle_status hd_image_too_large(hd_text *log);

typedef enum hd_fatbin_entry_kind {
    HD_FATBIN_PTX = 1,
    HD_FATBIN_CUBIN = 2, /* a GPU's machine code, as ELF */
    HD_FATBIN_LTO_IR = 8 /* There are further kinds. */
} hd_fatbin_entry_kind;

typedef struct hd_fatbin_entry {
    uint16_t kind;
    hd_sm target;
    hd_bytes header, payload;
} hd_fatbin_entry;

/* Checks that every entry fits, and gives them all, for hd_fatbin_next_entry to take one by one. */
heddle_status hd_fatbin_open(hd_bytes fatbin, hd_bytes *entries, hd_text *log);
bool hd_fatbin_next_entry(hd_bytes *entries, hd_fatbin_entry *entry);

/* nvcc leaves -maxrregcount out of the PTX, and puts it in the entry's header. 0 if not given. */
uint32_t hd_fatbin_register_limit(const hd_fatbin_entry *entry);

/* Gives the payload in place or, if it is compressed, in `storage`, which starts empty. */
heddle_status hd_fatbin_unpack(const hd_fatbin_entry *entry, hd_text *storage, hd_bytes *contents,
                               hd_text *log);

/* Whether it has only cubins with no code or data, like the one that nvcc adds to each program. */
bool hd_fatbin_is_hollow(hd_bytes fatbin);

/* Whether a wrapper leads to machine code that a GPU of that architecture would run. */
bool hd_image_has_machine_code(const void *wrapper, uint32_t architecture);

/* Objects, archives and programs hold their fatbins as they are. These find the next, and move
 * `rest` on. The first gives all from its start onwards, for hd_fatbin_open to judge; the second
 * passes over those that are empty or cut short. */
bool hd_fatbin_find_start(hd_bytes *rest, hd_bytes *from_start);
bool hd_fatbin_find_whole(hd_bytes *rest, hd_bytes *fatbin);

/* Appends the fatbin that heddle-cc embeds. `version` is the PTX's, such as 85. */
void hd_fatbin_write(hd_text *out, const char *ptx, uint32_t version, hd_sm target);

/* Adds an entry without contents to such a fatbin, which says that its PTX stands in for machine
 * code of that architecture. */
void hd_fatbin_mark_machine_code(hd_text *fatbin, uint32_t architecture);

/* Whether a wrapper leads to heddle-cc's code with managed variables. Those are registered as plain
 * variables, since clang knows no others. Of other fatbins this reads nothing, or, where
 * clang had a part in the program, the first headers. */
bool hd_image_hides_managed_variables(const void *wrapper);

/* Adds the entries of one fatbin from hd_fatbin_write to another. */
void hd_fatbin_join(hd_text *fatbin, const hd_text *more);

#endif
