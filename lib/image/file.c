#include "image/file.h"

#include "util/cancellation.h"
#include "util/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool hd_map_file(const char *path, hd_bytes *file)
{
    HD_HOLD_CANCELLATION();
    int fd = hd_open(path, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0)
        return false;
    struct stat status;
    int error = fstat(fd, &status) ? errno : 0;
    if (!error && !S_ISREG(status.st_mode))
        error = S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
    *file = (hd_bytes){(const uint8_t *)"", 0};
    if (!error && status.st_size) {
        void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (data == MAP_FAILED)
            error = errno;
        else
            *file = (hd_bytes){data, (size_t)status.st_size};
    }
    close(fd);
    errno = error;
    return !error;
}

void hd_unmap_file(hd_bytes file)
{
    if (file.size)
        munmap((void *)file.data, file.size);
}
