#include "nvjitlink/link.h"

#include <link.h>

static int is_numba_cuda(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(object->dlpi_name, "/numba_cuda/") != NULL;
}

nvJitLinkResult nvJitLinkVersion(unsigned int *major, unsigned int *minor)
{
    if (!major || !minor)
        return NVJITLINK_ERROR_NULL_INPUT;
    /* From 12.3 on, numba-cuda would compile to LTO IR in place of PTX. It has no setting for that,
     * and asks nothing else. */
    const hd_jitlink_release release = dl_iterate_phdr(is_numba_cuda, NULL)
                                           ? (hd_jitlink_release){12, 2}
                                           : hd_jitlink_this_release;
    *major = release.major;
    *minor = release.minor;
    return NVJITLINK_SUCCESS;
}
