#include "util/mappings.h"

#include "util/descriptor.h"
#include "util/log.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* One more mapping, in the middle of another and between guards, can add this many. Counting takes
 * milliseconds, so one count is good for many requests. */
enum { MOST_PER_REQUEST = 4, MOST_REQUESTS_PER_COUNT = 1024, KEPT_FOR_THE_HOST = 4096 };

static FILE *open_text(const char *path)
{
    int fd = hd_open(path, O_RDONLY, 0);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

/* Each line begins "start-end rwxp", in rising order. */
hd_page_rights hd_page_rights_of(const void *address, size_t size)
{
    uintptr_t next = (uintptr_t)address, last = next + size;
    FILE *maps = last > next ? open_text("/proc/self/maps") : NULL;
    if (!maps)
        return HD_PAGES_ABSENT;
    hd_page_rights least = HD_PAGES_WRITABLE;
    char *line = NULL, *rest;
    for (size_t capacity = 0; next < last && getline(&line, &capacity, maps) > 0;) {
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (end <= next)
            continue;
        if (start > next || (rest[1] != 'r' && rest[2] != 'w'))
            break;
        least = rest[2] == 'w' ? least : HD_PAGES_READ_ONLY;
        next = end;
    }
    free(line);
    fclose(maps);
    return next < last ? HD_PAGES_ABSENT : least;
}

static long count_lines(FILE *file)
{
    long count = 0;
    for (int letter; (letter = getc_unlocked(file)) != EOF;)
        count += letter == '\n';
    return count;
}

/* With no descriptor to count by, this gives the request the benefit of the doubt. */
static long count_spare_mappings(void)
{
    char limit[32];
    FILE *setting = open_text("/proc/sys/vm/max_map_count");
    bool known = setting && fgets(limit, sizeof limit, setting);
    if (setting)
        fclose(setting);
    FILE *maps = known ? open_text("/proc/self/maps") : NULL;
    if (!maps)
        return MOST_PER_REQUEST;
    long spare = strtol(limit, NULL, 10) - count_lines(maps) - KEPT_FOR_THE_HOST;
    fclose(maps);
    return spare;
}

bool hd_may_add_mapping(void)
{
    static _Atomic long requests_left;
    if (--requests_left >= 0)
        return true;
    long requests = count_spare_mappings() / MOST_PER_REQUEST;
    requests_left = HD_MIN(requests, MOST_REQUESTS_PER_COUNT) - 1;
    if (requests <= 0)
        hd_log(HD_LOG_WARNING, "the process is close to the system's limit on mappings, "
                               "vm.max_map_count, and the rest are kept for the host program");
    return requests > 0;
}
