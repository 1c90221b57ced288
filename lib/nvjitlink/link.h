/* libnvJitLink, over PTX. It needs no driver and no device. */
#ifndef HD_NVJITLINK_LINK_H
#define HD_NVJITLINK_LINK_H

#include "ptx/assembler.h"
#include "ptx/linker.h"

#include <nvJitLink.h>

typedef struct nvJitLink {
    hd_ptx_assembly assembly; /* without its strings */
    bool gives_ptx, is_verbose;
    bool is_usable; /* its options were good */
    hd_ptx_linker inputs;
    hd_text ptx, cubin; /* empty until it is complete */
    hd_text errors, information;
} hd_jitlink;

/* Each of these logs why it fails. */
nvJitLinkResult hd_jitlink_read_options(hd_jitlink *link, const char *const *options, size_t count);
nvJitLinkResult hd_jitlink_add(hd_jitlink *link, nvJitLinkInputType type, hd_bytes input,
                               const char *name);

/* Each of libnvJitLink.so.12 and .13 links its own definition. */
typedef struct hd_jitlink_release {
    unsigned int major, minor;
} hd_jitlink_release;
extern const hd_jitlink_release hd_jitlink_this_release;

#endif
