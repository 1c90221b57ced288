/* Linking at run time, for cuLink and nvJitLink: gathering the PTX of images, objects and archives.
 * A status is a CUresult, explained in `log`. */
#ifndef HD_PTX_LINKER_H
#define HD_PTX_LINKER_H

#include "image/bytes.h"

#include <heddle/driver.h>

/* Zero-initialise all but the architecture. One thread at a time may use it. */
typedef struct hd_ptx_linker {
    uint32_t architecture; /* of the device that the inputs must suit */
    char **inputs;
    size_t input_count;
    bool has_library;
    hd_text absent; /* what the members that were left out define */
} hd_ptx_linker;

typedef enum hd_ptx_input_kind {
    HD_PTX_INPUT_IMAGE,  /* as for hd_ptx_extract */
    HD_PTX_INPUT_OBJECT, /* of the host, which may hold no device code */
    HD_PTX_INPUT_LIBRARY
} hd_ptx_input_kind;

/* Copies what it needs. `max_registers` is a limit for this input's kernels, or 0. */
heddle_status hd_ptx_linker_add(hd_ptx_linker *linker, hd_ptx_input_kind kind, hd_bytes input,
                                uint32_t max_registers, hd_text *log);

/* Sets `ptx`, which starts empty, to one module. There must be an input. */
heddle_status hd_ptx_linker_finish(const hd_ptx_linker *linker, uint32_t max_registers,
                                   hd_text *ptx, hd_text *log);

void hd_ptx_linker_free(hd_ptx_linker *linker);

/* Whether a library of this name, which may be null, is NVIDIA's device runtime. It is to be left
 * out, since Heddle itself supplies what that defines. */
bool hd_ptx_names_device_runtime(const char *name);

#endif
