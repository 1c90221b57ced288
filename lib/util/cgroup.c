#include "util/cgroup.h"

#include "util/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A line of /proc/self/mountinfo. */
typedef struct mount {
    char *top;   /* the group that it shows, which in a container is often not the root */
    char *point; /* where it is mounted */
    const char *type, *options;
} mount;

typedef void group_reader(const char *folder, hd_cgroup_limits *limits);

static hd_text read_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    hd_text text = {0};
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path)
        hd_text_read_file(&text, path);
    return text;
}

/* The number after `label`; 0 for a missing file or label, and for "max" or -1, which mean none. */
static uint64_t read_number(const char *folder, const char *name, const char *label)
{
    hd_text text = read_file(folder, name);
    const char *found = strstr(hd_text_string(&text), label);
    long long number = found ? strtoll(found + strlen(label), NULL, 10) : 0;
    hd_text_free(&text);
    return (uint64_t)HD_MAX(number, 0);
}

static void limit_memory(hd_cgroup_limits *limits, uint64_t bytes)
{
    if (bytes)
        limits->memory_bytes = HD_MIN(limits->memory_bytes, bytes);
}

static void limit_cores(hd_cgroup_limits *limits, uint64_t quota, uint64_t period)
{
    if (quota && period)
        limits->cores = HD_MIN(limits->cores, (quota + period - 1) / period);
}

static void read_unified_group(const char *folder, hd_cgroup_limits *limits)
{
    limit_memory(limits, read_number(folder, "memory.max", ""));
    /* Past this one the process is not killed, but it is slowed almost to a halt. */
    limit_memory(limits, read_number(folder, "memory.high", ""));
    limit_cores(limits, read_number(folder, "cpu.max", ""), read_number(folder, "cpu.max", " "));
}

static void read_memory_group(const char *folder, hd_cgroup_limits *limits)
{
    limit_memory(limits, read_number(folder, "memory.limit_in_bytes", ""));
    /* This one also covers ancestors that the mount does not show. */
    limit_memory(limits, read_number(folder, "memory.stat", "hierarchical_memory_limit "));
}

static void read_cpu_group(const char *folder, hd_cgroup_limits *limits)
{
    limit_cores(limits, read_number(folder, "cpu.cfs_quota_us", ""),
                read_number(folder, "cpu.cfs_period_us", ""));
}

/* Whether a list with commas, which ends at a colon or with the string, has that item. */
static bool has_item(const char *list, const char *item)
{
    for (size_t length;; list += length + 1) {
        length = strcspn(list, ",:");
        if (length == strlen(item) && !strncmp(list, item, length))
            return true;
        if (list[length] != ',')
            return false;
    }
}

/* Finds "NUMBER:CONTROLLERS:GROUP" in /proc/self/cgroup. Version 2 has the controller "". */
static bool find_group(const char *groups, const char *controller, char group[PATH_MAX])
{
    for (const char *list; (list = strchr(groups, ':')); groups = strchrnul(list, '\n')) {
        const char *path = strchr(list + 1, ':');
        if (path && has_item(list + 1, controller))
            return snprintf(group, PATH_MAX, "%.*s", (int)strcspn(path + 1, "\n"), path + 1) <
                   PATH_MAX;
    }
    return false;
}

/* The kernel writes a space or a backslash as three octal digits, such as \040. */
static void unescape(char *path)
{
    const char *from = path;
    for (; *from; path++) {
        bool escaped = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *path =
            (char)(escaped ? (from[1] - '0') * 64 + (from[2] - '0') * 8 + from[3] - '0' : *from);
        from += escaped ? 4 : 1;
    }
    *path = '\0';
}

/* ID PARENT DEVICE TOP POINT FLAGS [TAG...] - TYPE SOURCE OPTIONS */
static bool parse_mount(char *line, mount *parsed)
{
    char *second_half = strstr(line, " - ");
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    parsed->top = strsep(&line, " ");
    parsed->point = strsep(&line, " ");
    if (!line || !second_half || second_half < line)
        return false;
    second_half += strlen(" - ");
    parsed->type = strsep(&second_half, " ");
    strsep(&second_half, " ");
    parsed->options = second_half;
    unescape(parsed->top);
    unescape(parsed->point);
    return parsed->options != NULL;
}

/* Reads the process's group and each ancestor, if this mount shows them. */
static void climb(const char *root, const mount *mounted, const char *group, group_reader *read,
                  hd_cgroup_limits *limits)
{
    size_t hidden = strcmp(mounted->top, "/") ? strlen(mounted->top) : 0;
    if (strncmp(group, mounted->top, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return;
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mounted->point, group + hidden) >=
        (int)sizeof folder)
        return;
    char *below_top = folder + strlen(root) + strlen(mounted->point);
    read(folder, limits);
    for (char *slash; (slash = strrchr(below_top, '/'));) {
        *slash = '\0';
        read(folder, limits);
    }
}

hd_cgroup_limits hd_cgroup_read_limits(const char *root)
{
    static const struct {
        const char *type, *controller;
        group_reader *read;
    } hierarchies[] = {{"cgroup2", "", read_unified_group},
                       {"cgroup", "memory", read_memory_group},
                       {"cgroup", "cpu", read_cpu_group}};
    hd_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    hd_text groups = read_file(root, "proc/self/cgroup");
    hd_text mounts = read_file(root, "proc/self/mountinfo");
    for (char *rest = mounts.data, *line; (line = strsep(&rest, "\n"));) {
        mount mounted;
        if (!parse_mount(line, &mounted))
            continue;
        for (size_t i = 0; i < HD_COUNT(hierarchies); i++) {
            const char *controller = hierarchies[i].controller;
            char group[PATH_MAX];
            if (!strcmp(mounted.type, hierarchies[i].type) &&
                (!*controller || has_item(mounted.options, controller)) &&
                find_group(hd_text_string(&groups), controller, group))
                climb(root, &mounted, group, hierarchies[i].read, &limits);
        }
    }
    hd_text_free(&groups);
    hd_text_free(&mounts);
    return limits;
}
