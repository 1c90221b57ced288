/* An entry is a shared object followed by notes and a trailer, which the loader ignores. */
#include "drivers/cpu/cache.h"

#include "arch/processor.h"
#include "config.h"
#include "image/origin.h"
#include "util/alloc.h"
#include "util/descriptor.h"
#include "util/settings.h"
#include "util/system.h"

#include <dirent.h>
#include <errno.h>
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
#define LINK_PREFIX ".source-"
#define MOST_BYTES (UINT64_C(256) << 20)
enum { WRITES_PER_TRIM = 64, LINK_BYTES = 4096 /* what a link counts as */ };

typedef struct trailer {
    hd_jit_reply reply;
    uint64_t notes_length, checksum;
} trailer;

static uint64_t checksum_of(const trailer *end, const char *object, const char *notes)
{
    uint64_t sum = XXH3_64bits(end, offsetof(trailer, checksum));
    sum = XXH3_64bits_withSeed(object, end->reply.length, sum);
    return XXH3_64bits_withSeed(notes, end->notes_length, sum);
}

static uint64_t build_identity;

static void identify_file(const char *path)
{
    struct stat file = {0};
    stat(path, &file);
    int64_t facts[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    build_identity = XXH3_64bits_withSeed(facts, sizeof facts, build_identity);
}

/* A link vouches for what the loaded code would lower, and its file may have been replaced since.
 */
static void identify_library(const char *name, const void *its_data)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/heddle/%s", hd_install_prefix(), name);
    identify_file(path);
    hd_bytes id = hd_build_id(its_data);
    build_identity = XXH3_64bits_withSeed(id.data, id.size, build_identity);
}

static void identify_build(void)
{
    uint32_t processor[HD_IDENTITY_WORDS];
    hd_processor_identity(processor);
    build_identity = XXH3_64bits_withSeed(processor, sizeof processor, HD_LLVM_MAJOR);
    char path[PATH_MAX];
    hd_jit_compiler_path(path, sizeof path);
    identify_file(path);
    identify_library("libheddle.so", hd_install_prefix());
    identify_library("heddle-cpu.so", &build_identity);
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

static void locate(const char *prefix, hd_digest key, const char *suffix, hd_cache_entry *entry)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_build);
    key = hd_digest_of(&build_identity, sizeof build_identity, key);
    const char *folder = hd_settings_get()->cache_dir;
    if (!folder[0] ||
        snprintf(entry->path, sizeof entry->path, "%s/%s%016" PRIx64 "%016" PRIx64 "%s", folder,
                 prefix, key.high, key.low, suffix) >= (int)sizeof entry->path)
        entry->path[0] = '\0';
}

void hd_cache_locate(const hd_jit_request *request, hd_digest ir, hd_cache_entry *entry)
{
    locate(ENTRY_PREFIX, hd_digest_of(request, sizeof *request, ir), ".so", entry);
}

void hd_cache_locate_link(hd_digest source, hd_cache_entry *link)
{
    locate(LINK_PREFIX, source, "", link);
}

bool hd_cache_check(const hd_cache_entry *entry, hd_jit_reply *reply, hd_text *notes)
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
        size_t length = contents.length - sizeof end;
        memcpy(&end, contents.data + length, sizeof end);
        whole = end.reply.length <= length && end.notes_length == length - end.reply.length &&
                end.checksum == checksum_of(&end, contents.data, contents.data + end.reply.length);
    }
    if (whole) {
        *reply = end.reply;
        hd_text_append(notes, contents.data + end.reply.length, end.notes_length);
        futimens(hd_descriptor_get(&kept), NULL); /* its time of use, for trimming */
        if (notes)
            utimensat(AT_FDCWD, entry->path, NULL, AT_SYMLINK_NOFOLLOW); /* and its link's */
    }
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

static bool is_named(const char *name, const char *prefix)
{
    return !strncmp(name, prefix, strlen(prefix)) &&
           strspn(name + strlen(prefix), "0123456789abcdef") == 32;
}

/* Temporary files that a killed writer left have the prefix too, and age out like entries. So
 * does a link, which also goes once its entry has gone. */
static void trim(void)
{
    DIR *folder = hd_open_folder(hd_settings_get()->cache_dir);
    if (!folder)
        return;
    hd_text list = {0};
    for (const struct dirent *found; (found = readdir(folder));) {
        struct stat file;
        listed item;
        bool is_link = is_named(found->d_name, LINK_PREFIX);
        if ((!is_link && !is_named(found->d_name, ENTRY_PREFIX)) ||
            strlen(found->d_name) >= sizeof item.name)
            continue;
        if (is_link && fstatat(dirfd(folder), found->d_name, &file, 0))
            unlinkat(dirfd(folder), found->d_name, 0);
        if (fstatat(dirfd(folder), found->d_name, &file, AT_SYMLINK_NOFOLLOW))
            continue;
        item =
            (listed){.used = file.st_mtime, .bytes = is_link ? LINK_BYTES : (uint64_t)file.st_size};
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

static void trim_now_and_then(void)
{
    static atomic_uint writes;
    if (writes++ % WRITES_PER_TRIM == 0)
        trim();
}

/* Whoever wins a race makes a link that is just as good. */
void hd_cache_link(hd_digest source, const hd_cache_entry *entry)
{
    hd_cache_entry link;
    hd_cache_locate_link(source, &link);
    unlink(link.path);
    if (symlink(strrchr(entry->path, '/') + 1, link.path) != 0)
        hd_log(HD_LOG_DEBUG, "cannot make %s: %s", link.path, strerror(errno));
    trim_now_and_then();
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

bool hd_cache_store(const hd_cache_entry *entry, const hd_jit_object *object, const hd_text *notes)
{
    if (!entry->path[0])
        return false;
    make_folders(entry->path);
    char temporary[PATH_MAX + 8];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", entry->path);
    trailer end = {.reply = object->reply, .notes_length = notes->length};
    end.checksum = checksum_of(&end, object->bytes, notes->data);
    hd_descriptor file;
    if (!folder_is_private() || !hd_descriptor_keep(&file, hd_open_temporary(temporary)))
        return false;
    bool written = hd_write_all(file.number, object->bytes, object->reply.length) &&
                   hd_write_all(hd_descriptor_get(&file), notes->data, notes->length) &&
                   hd_write_all(hd_descriptor_get(&file), &end, sizeof end);
    written = !close(hd_descriptor_get(&file)) && written && !rename(temporary, entry->path);
    if (!written)
        unlink(temporary);
    trim_now_and_then();
    return written;
}
