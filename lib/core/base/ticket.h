/* What an IPC handle holds. It names a descriptor of the exporting process, which the importer
 * reopens through /proc, so the kernel decides who may. */
#ifndef HD_CORE_BASE_TICKET_H
#define HD_CORE_BASE_TICKET_H

#include "util/base.h"

#include <cuda.h>

/* Each handle is CU_IPC_HANDLE_SIZE bytes, of which only the first ones have meaning. */
enum { HD_SHARE_USED_BYTES = 40 };

enum { HD_MEMORY_TICKET = 0x314D4448, HD_EVENT_TICKET = 0x31454448 };

typedef struct hd_ticket {
    uint32_t kind;
    int32_t pid, fd, unused;
    uint64_t inode; /* tells a descriptor that has since been reused */
    uint64_t offset, size;
} hd_ticket;

_Static_assert(sizeof(hd_ticket) == HD_SHARE_USED_BYTES, "a ticket fits in a handle");

CUresult hd_ticket_write(void *handle, uint32_t kind, int fd, uint64_t offset, uint64_t size);

/* Opens nothing but the very memory file that the ticket was written for. */
CUresult hd_ticket_redeem(const hd_ticket *contents, uint32_t kind, int *fd, size_t *file_size);

#endif
