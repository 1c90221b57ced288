/* An entry is a shared object with a trailer, which the loader ignores. */
#include "drivers/cpu/cache.h"

#include "arch/processor.h"
#include "config.h"
#include "util/alloc.h"
#include "util/descriptor.h"
#include "util/settings.h"
#include "util/system.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define ENTRY_PREFIX "kernel-"
#define MOST_BYTES (UINT64_C(256) << 20)
enum { STORES_PER_TRIM = 32 };

typedef struct trailer {
    hd_jit_reply reply;
    uint64_t checksum;
} trailer;

static uint64_t checksum_of(const hd_jit_reply *reply, const char *bytes)
{
    return XXH3_64bits_withSeed(bytes, reply->length, XXH3_64bits(reply, sizeof *reply));
}

static uint64_t build_identity;

static void identify_file(const char *path)
{
    struct stat file = {0};
    stat(path, &file);
    int64_t facts[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    build_identity = XXH3_64bits_withSeed(facts, sizeof facts, build_identity);
}

static void identify_build(void)
{
    uint32_t processor[HD_IDENTITY_WORDS];
    hd_processor_identity(processor);
    build_identity = XXH3_64bits_withSeed(processor, sizeof processor, HD_LLVM_MAJOR);
    char path[PATH_MAX];
    hd_jit_compiler_path(path, sizeof path);
    identify_file(path);
    snprintf(path, sizeof path, "%s/lib/heddle/libheddle.so", hd_install_prefix());
    identify_file(path);
}

/* Code is loaded from here, so nobody else may be able to put any there. */
static bool is_private(const struct stat *file)
{
    return (file->st_uid == geteuid() || file->st_uid == 0) &&
           !(file->st_mode & (S_IWGRP | S_IWOTH));
}

static bool folder_is_private(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const char *path = hd_settings_get()->cache_dir;
    struct stat folder;
    if (stat(path, &folder) || !S_ISDIR(folder.st_mode))
        return false;
    if (!is_private(&folder) && !atomic_flag_test_and_set(&warned))
        hd_log(HD_LOG_WARNING, "not using the code cache %s: another user can write to it", path);
    return is_private(&folder);
}

void hd_cache_locate(const hd_jit_request *request, const char *ir, hd_cache_entry *entry)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_build);
    uint64_t seed = XXH3_64bits_withSeed(request, sizeof *request, build_identity);
    XXH128_hash_t key = XXH3_128bits_withSeed(ir, request->length, seed);
    const char *folder = hd_settings_get()->cache_dir;
    if (!folder[0] || snprintf(entry->path, sizeof entry->path,
                               "%s/" ENTRY_PREFIX "%016" PRIx64 "%016" PRIx64 ".so", folder,
                               key.high64, key.low64) >= (int)sizeof entry->path)
        entry->path[0] = '\0';
}

bool hd_cache_check(const hd_cache_entry *entry, hd_jit_reply *reply)
{
    hd_descriptor kept;
    if (!folder_is_private() ||
        !hd_descriptor_keep(&kept, hd_open(entry->path, O_RDONLY | O_NONBLOCK, 0)))
        return false;
    hd_text contents = {0};
    struct stat file;
    trailer end;
    bool whole = !fstat(kept.number, &file) && S_ISREG(file.st_mode) && is_private(&file) &&
                 hd_text_read_fd(&contents, kept.number) && contents.length > sizeof end;
    if (whole) {
        memcpy(&end, contents.data + contents.length - sizeof end, sizeof end);
        whole = end.reply.length == contents.length - sizeof end &&
                end.checksum == checksum_of(&end.reply, contents.data);
        *reply = end.reply;
    }
    if (whole)
        futimens(hd_descriptor_get(&kept), NULL); /* its time of use, for trimming */
    hd_text_free(&contents);
    hd_descriptor_close(&kept);
    return whole;
}

typedef struct listed {
    time_t used;
    uint64_t bytes;
    char name[64];
} listed;

static int newest_first(const void *a, const void *b)
{
    time_t first = ((const listed *)a)->used, second = ((const listed *)b)->used;
    return (first < second) - (first > second);
}

/* Temporary files that a killed writer left have the prefix too, and age out like entries. */
static void trim(void)
{
    DIR *folder = hd_open_folder(hd_settings_get()->cache_dir);
    if (!folder)
        return;
    hd_text list = {0};
    for (const struct dirent *found; (found = readdir(folder));) {
        struct stat file;
        listed item;
        if (strncmp(found->d_name, ENTRY_PREFIX, strlen(ENTRY_PREFIX)) != 0 ||
            strspn(found->d_name + strlen(ENTRY_PREFIX), "0123456789abcdef") != 32 ||
            strlen(found->d_name) >= sizeof item.name ||
            fstatat(dirfd(folder), found->d_name, &file, 0))
            continue;
        item = (listed){.used = file.st_mtime, .bytes = (uint64_t)file.st_size};
        memcpy(item.name, found->d_name, strlen(found->d_name));
        hd_text_append(&list, &item, sizeof item);
    }
    listed *items = (listed *)list.data;
    size_t count = list.length / sizeof *items;
    if (count)
        qsort(items, count, sizeof *items, newest_first);
    for (uint64_t i = 0, total = 0; i < count; i++)
        if ((total += items[i].bytes) > MOST_BYTES)
            unlinkat(dirfd(folder), items[i].name, 0);
    hd_text_free(&list);
    closedir(folder);
}

static void make_folders(const char *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", file);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

bool hd_cache_store(const hd_cache_entry *entry, const hd_jit_object *object)
{
    static atomic_uint stores;
    if (!entry->path[0])
        return false;
    make_folders(entry->path);
    char temporary[PATH_MAX + 8];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", entry->path);
    trailer end = {object->reply, checksum_of(&object->reply, object->bytes)};
    hd_descriptor file;
    if (!folder_is_private() || !hd_descriptor_keep(&file, hd_open_temporary(temporary)))
        return false;
    bool written = hd_write_all(file.number, object->bytes, object->reply.length) &&
                   hd_write_all(hd_descriptor_get(&file), &end, sizeof end);
    written = !close(hd_descriptor_get(&file)) && written && !rename(temporary, entry->path);
    if (!written)
        unlink(temporary);
    if (stores++ % STORES_PER_TRIM == 0)
        trim();
    return written;
}
