/* Preloaded by cache.sh: kills the process halfway through writing a cache entry. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t write(int fd, const void *bytes, size_t size)
{
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/kernel-")) {
        syscall(SYS_write, fd, bytes, size / 2);
        raise(SIGKILL);
    }
    return syscall(SYS_write, fd, bytes, size);
}
