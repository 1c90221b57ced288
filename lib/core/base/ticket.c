#include "core/base/ticket.h"

#include "util/descriptor.h"
#include "util/log.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

CUresult hd_ticket_write(void *handle, uint32_t kind, int fd, uint64_t offset, uint64_t size)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return CUDA_ERROR_OPERATING_SYSTEM;
    hd_ticket contents = {kind, getpid(), fd, 0, file.st_ino, offset, size};
    memset(handle, 0, CU_IPC_HANDLE_SIZE);
    memcpy(handle, &contents, sizeof contents);
    return CUDA_SUCCESS;
}

CUresult hd_ticket_redeem(const hd_ticket *contents, uint32_t kind, int *fd, size_t *file_size)
{
    static const char prefix[] = "/memfd:heddle-";
    char path[64], target[sizeof prefix - 1];
    struct stat file;
    if (contents->kind != kind)
        return CUDA_ERROR_INVALID_VALUE;
    if (contents->pid == getpid())
        return CUDA_ERROR_INVALID_CONTEXT;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", contents->pid, contents->fd);
    if (readlink(path, target, sizeof target) != sizeof target ||
        memcmp(target, prefix, sizeof target) != 0 || (*fd = hd_open(path, O_RDWR, 0)) < 0) {
        hd_log(HD_LOG_WARNING,
               "cannot open what process %d exported: it has ended, has freed it, "
               "or belongs to another user",
               contents->pid);
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (fstat(*fd, &file) == 0 && file.st_ino == contents->inode && contents->size &&
        contents->offset < (uint64_t)file.st_size &&
        contents->size <= (uint64_t)file.st_size - contents->offset) {
        *file_size = (size_t)file.st_size;
        return CUDA_SUCCESS;
    }
    close(*fd);
    return CUDA_ERROR_INVALID_HANDLE;
}
