#include "core/memory/memory_file.h"

#include "core/memory/space.h"
#include "util/alloc.h"
#include "util/descriptor.h"
#include "util/map.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LABEL_MAGIC UINT64_C(0x325359485044485F)
#define LABEL_BYTES HD_PAGE_BYTES

/* With more retries than releases, the list of pieces to retry cannot outgrow what others hold. */
enum { RETRIES_PER_CALL = 2 };

typedef struct label {
    uint64_t magic, offset, size;
    CUmemAllocationProp properties;
} label;

typedef struct hd_memory_file {
    hd_list link; /* among all */
    hd_descriptor descriptor;
    uint64_t size;    /* of one of this process's own. Offsets are never reused. */
    uint64_t users;   /* the pieces in use */
    hd_map published; /* those of them that have a label, by it */
    /* Pieces that others held when this process let go. An exported descriptor that is merely
     * closed frees nothing, so these are tried again. */
    hd_list abandoned;
} hd_memory_file;

static hd_list files = {&files, &files};
static hd_memory_file *growing[HD_PIECE_USES]; /* where new pieces go */

/* Takes over `fd`, which may be -1. */
static hd_memory_file *add_file(int fd)
{
    hd_memory_file *file = fd >= 0 ? hd_calloc(1, sizeof *file) : NULL;
    if (!file || !hd_descriptor_keep(&file->descriptor, fd)) {
        if (fd >= 0)
            close(fd);
        free(file);
        return NULL;
    }
    hd_list_init(&file->abandoned);
    hd_list_append(&files, &file->link);
    return file;
}

static void close_if_unused(hd_memory_file *file)
{
    if (file->users)
        return;
    for (int use = 0; use < HD_PIECE_USES; use++)
        if (growing[use] == file)
            growing[use] = NULL;
    for (hd_list *link; (link = hd_list_pop(&file->abandoned));)
        free(HD_CONTAINER(link, hd_piece, link));
    hd_list_remove(&file->link);
    hd_descriptor_close(&file->descriptor);
    hd_map_free(&file->published);
    free(file);
}

/* Going past the limit on a file's size would kill the process. */
static bool grow(hd_memory_file *file, uint64_t bytes)
{
    struct rlimit limit;
    uint64_t most = getrlimit(RLIMIT_FSIZE, &limit) ? 0 : HD_MIN(limit.rlim_cur, INT64_MAX);
    if (file->size > most || bytes > most - file->size ||
        ftruncate(hd_descriptor_get(&file->descriptor), (off_t)(file->size + bytes)) != 0)
        return false;
    file->size += bytes;
    return true;
}

static bool set_lock(int fd, uint64_t label_at, short type)
{
    struct flock range = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)label_at, .l_len = LABEL_BYTES};
    return fcntl(fd, F_OFD_SETLK, &range) == 0;
}

static void punch(int fd, uint64_t offset, uint64_t size)
{
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
}

/* Frees a published piece that this process does not use, unless another still does. */
static void discard_or_abandon(hd_piece *piece)
{
    int fd = hd_piece_descriptor(piece);
    bool is_open_again = hd_map_get(&piece->file->published, piece->label);
    if (fd >= 0 && !is_open_again) {
        if (!set_lock(fd, piece->label, F_WRLCK)) {
            hd_list_append(&piece->file->abandoned, &piece->link);
            return;
        }
        punch(fd, piece->label, LABEL_BYTES);
        punch(fd, piece->offset, piece->size);
        set_lock(fd, piece->label, F_UNLCK);
    }
    free(piece);
}

static void retry_abandoned(hd_memory_file *file)
{
    for (int i = 0; i < RETRIES_PER_CALL && !hd_list_empty(&file->abandoned); i++)
        discard_or_abandon(HD_CONTAINER(hd_list_pop(&file->abandoned), hd_piece, link));
}

hd_piece *hd_piece_create(uint64_t size, hd_piece_use use)
{
    hd_assert_locked();
    hd_piece *piece = hd_malloc(sizeof *piece);
    if (!piece)
        return NULL;
    hd_memory_file *file = growing[use];
    if (!file || !grow(file, size)) {
        file = add_file(hd_open_memory_file("heddle-memory"));
        if (!file || !grow(file, size)) {
            if (file)
                close_if_unused(file);
            free(piece);
            return NULL;
        }
        growing[use] = file;
    }
    *piece = (hd_piece){.file = file, .offset = file->size - size, .size = size, .users = 1};
    file->users++;
    retry_abandoned(file);
    return piece;
}

void hd_piece_release(hd_piece *piece)
{
    if (!piece || --piece->users)
        return;
    hd_memory_file *file = piece->file;
    retry_abandoned(file);
    if (piece->label) {
        hd_map_remove(&file->published, piece->label);
        /* Letting go first means that, of two who release it at once, one is the last. */
        set_lock(hd_piece_descriptor(piece), piece->label, F_UNLCK);
        discard_or_abandon(piece);
    } else {
        punch(hd_piece_descriptor(piece), piece->offset, piece->size);
        free(piece);
    }
    file->users--;
    close_if_unused(file);
}

int hd_piece_descriptor(const hd_piece *piece)
{
    return hd_descriptor_get(&piece->file->descriptor);
}

bool hd_piece_map(const hd_piece *piece, void *address, size_t size, int protection)
{
    int fd = hd_piece_descriptor(piece);
    return fd >= 0 &&
           hd_mmap(address, size, protection, MAP_SHARED | MAP_FIXED, fd, (off_t)piece->offset);
}

bool hd_piece_publish(hd_piece *piece, const CUmemAllocationProp *properties)
{
    if (piece->label)
        return true;
    hd_memory_file *file = piece->file;
    const label text = {LABEL_MAGIC, piece->offset, piece->size, *properties};
    const uint64_t at = file->size;
    int fd = hd_piece_descriptor(piece);
    if (!grow(file, LABEL_BYTES) || pwrite(fd, &text, sizeof text, (off_t)at) != sizeof text ||
        !set_lock(fd, at, F_RDLCK) || !hd_map_put(&file->published, at, piece))
        return false;
    piece->label = at;
    return true;
}

/* Locks and positions belong to an opening of the file, which a duplicate would share. */
static int open_again(int fd)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return hd_open(path, O_RDWR, 0);
}

static hd_memory_file *find_file(const struct stat *status)
{
    HD_FOR_LIST (link, &files) {
        hd_memory_file *file = HD_CONTAINER(link, hd_memory_file, link);
        if (file->descriptor.inode == status->st_ino && file->descriptor.device == status->st_dev &&
            hd_descriptor_get(&file->descriptor) >= 0)
            return file;
    }
    return NULL;
}

/* A label always lies beyond its piece. */
static bool read_label(int fd, uint64_t at, label *text)
{
    return at <= INT64_MAX && pread(fd, text, sizeof *text, (off_t)at) == sizeof *text &&
           text->magic == LABEL_MAGIC && text->size && text->size <= at &&
           text->offset <= at - text->size;
}

static CUresult hold(hd_memory_file *file, uint64_t label_at, hd_piece **held)
{
    int fd = hd_descriptor_get(&file->descriptor);
    hd_piece *piece = hd_malloc(sizeof *piece);
    label text;
    /* Its last user may have freed it just before the lock was taken. */
    CUresult status = !set_lock(fd, label_at, F_RDLCK) || !read_label(fd, label_at, &text)
                          ? CUDA_ERROR_INVALID_VALUE
                      : !piece || !hd_map_put(&file->published, label_at, piece)
                          ? CUDA_ERROR_OUT_OF_MEMORY
                          : CUDA_SUCCESS;
    if (status) {
        set_lock(fd, label_at, F_UNLCK);
        free(piece);
        return status;
    }
    *piece = (hd_piece){.file = file, .offset = text.offset, .size = text.size, .label = label_at};
    file->users++;
    *held = piece;
    return CUDA_SUCCESS;
}

CUresult hd_piece_open(int fd, uint64_t label_at, CUmemAllocationProp *properties,
                       hd_piece **opened)
{
    struct stat status;
    label text;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || !read_label(fd, label_at, &text))
        return CUDA_ERROR_INVALID_VALUE;
    hd_memory_file *file = find_file(&status);
    if (!file && !(file = add_file(open_again(fd))))
        return CUDA_ERROR_OPERATING_SYSTEM;
    *properties = text.properties;
    *opened = hd_map_get(&file->published, label_at);
    CUresult result = *opened ? CUDA_SUCCESS : hold(file, label_at, opened);
    if (!result)
        (*opened)->users++;
    close_if_unused(file);
    return result;
}

CUresult hd_piece_export(const hd_piece *piece, int *fd)
{
    int exported = open_again(hd_piece_descriptor(piece));
    if (exported < 0)
        return CUDA_ERROR_OPERATING_SYSTEM;
    if (!set_lock(exported, piece->label, F_RDLCK) ||
        lseek(exported, (off_t)piece->label, SEEK_SET) < 0) {
        close(exported);
        return CUDA_ERROR_OPERATING_SYSTEM;
    }
    *fd = exported;
    return CUDA_SUCCESS;
}
