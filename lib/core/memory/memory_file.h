/* Memory that can be mapped twice, or by another process, lives in a memory file. Programs make
 * thousands of such pieces and descriptors are few, so pieces share a file.
 *
 * A piece that has been published lasts while any process uses it. Each says so with a read lock on
 * the piece's label, which the system drops if the process dies. Whoever can get a write lock there
 * is the last, and frees the pages. */
#ifndef HD_CORE_MEMORY_MEMORY_FILE_H
#define HD_CORE_MEMORY_MEMORY_FILE_H

#include "util/list.h"

#include <cuda.h>

/* A process that is given one piece can open the rest of its file, so each use has its own. */
typedef enum hd_piece_use {
    HD_PIECE_PRIVATE,
    HD_PIECE_BY_DESCRIPTOR, /* cuMemExportToShareableHandle */
    HD_PIECE_BY_TICKET,     /* cuIpcGetMemHandle */
    HD_PIECE_USES
} hd_piece_use;

typedef struct hd_piece {
    struct hd_memory_file *file;
    uint64_t offset, size;
    uint64_t label; /* where its description is in the file; 0 until it is published */
    uint32_t users; /* in this process */
    hd_list link;   /* among those that only others still use */
} hd_piece;

/* Zeroed, and costs no memory until it is touched. Null on failure. */
hd_piece *hd_piece_create(uint64_t size, hd_piece_use use);

/* Accepts null. Unmap it first. */
void hd_piece_release(hd_piece *piece);

/* Its file's descriptor, to use at once; -1 if the program has closed it. */
int hd_piece_descriptor(const hd_piece *piece);

/* Puts its first `size` bytes in place of what is at `address`. */
bool hd_piece_map(const hd_piece *piece, void *address, size_t size, int protection);

/* Gives it a label, if it has none, which holds `properties` for those who open it. */
bool hd_piece_publish(hd_piece *piece, const CUmemAllocationProp *properties);

/* The piece with that label in the file that `fd` names. It keeps no use of `fd`. */
CUresult hd_piece_open(int fd, uint64_t label, CUmemAllocationProp *properties, hd_piece **opened);

/* A new descriptor for a published piece, which keeps it alive. Its position is the label. */
CUresult hd_piece_export(const hd_piece *piece, int *fd);

#endif
