/* What Heddle takes from its host: control groups' limits, on mock trees, and descriptors. */
#include "model/model.h"
#include "tests/harness/suite.h"
#include "util/cgroup.h"
#include "util/descriptor.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NONE UINT64_MAX
#define MIB (UINT64_C(1) << 20)
#define UNIFIED "30 20 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define SEPARATE                                               \
    "31 20 0:27 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"   \
    "32 20 0:28 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n" \
    "33 20 0:29 / /cg/memory rw shared:9 master:2 - cgroup cgroup rw,memory\n"

static const struct {
    const char *groups, *mounts;
    const char *files[7][2];
    hd_cgroup_limits expected;
} trees[] = {
    /* Version 2, where each limit comes from another level. */
    {"0::/a/b/c\n",
     UNIFIED,
     {{"cg/a/memory.max", "1000\n"},
      {"cg/a/b/memory.max", "2000\n"},
      {"cg/a/b/cpu.max", "250000 100000\n"},
      {"cg/a/b/c/memory.max", "max\n"},
      {"cg/a/b/c/cpu.max", "max 100000\n"},
      {"cg/a/sibling/memory.max", "5\n"}},
     {3, 1000}},
    /* A container's own namespace. */
    {"0::/\n", UNIFIED, {{"cg/memory.max", "900\n"}, {"cg/memory.high", "800\n"}}, {NONE, 800}},
    /* Version 1, with another group for each controller, beside an empty version 2. */
    {"5:cpuset:/decoy\n4:memory:/m/n\n3:cpu,cpuacct:/job:7/step\n0::/\n",
     SEPARATE UNIFIED,
     {{"cg/memory/m/memory.limit_in_bytes", "4096\n"},
      {"cg/memory/m/n/memory.limit_in_bytes", "9223372036854771712\n"},
      {"cg/cpu/job:7/cpu.cfs_quota_us", "150000\n"},
      {"cg/cpu/job:7/cpu.cfs_period_us", "100000\n"},
      {"cg/cpu/job:7/step/cpu.cfs_quota_us", "-1\n"},
      {"cg/cpu/job:7/step/cpu.cfs_period_us", "100000\n"}},
     {2, 4096}},
    /* A mount that shows only a container's group, at a path with a space; and another's. */
    {"4:memory:/docker/x/inner\n",
     "33 20 0:29 /docker/x /my\\040groups rw - cgroup cgroup rw,memory\n"
     "34 20 0:29 /docker/x/in /other rw - cgroup cgroup rw,memory\n",
     {{"my groups/memory.limit_in_bytes", "700\n"},
      {"my groups/inner/memory.limit_in_bytes", "600\n"},
      {"other/memory.limit_in_bytes", "5\n"}},
     {NONE, 600}},
    /* A limit on an ancestor that is out of sight. */
    {"4:memory:/\n",
     SEPARATE,
     {{"cg/memory/memory.stat", "cache 1\nhierarchical_memory_limit 500\ntotal_rss 2\n"}},
     {NONE, 500}},
    {"nonsense", "1 - cgroup2\n\n - \n" UNIFIED, {{"cg/memory.max", "5\n"}}, {NONE, NONE}},
};

static void put(const char *root, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

START_TEST(the_tightest_group_sets_each_limit)
{
    char root[] = P_tmpdir "/heddle-groups-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(root));
    put(root, "proc/self/cgroup", trees[_i].groups);
    put(root, "proc/self/mountinfo", trees[_i].mounts);
    for (size_t i = 0; trees[_i].files[i][0]; i++)
        put(root, trees[_i].files[i][0], trees[_i].files[i][1]);
    hd_cgroup_limits limits = hd_cgroup_read_limits(root);
    ck_assert_int_eq(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    ck_assert_uint_eq(limits.cores, trees[_i].expected.cores);
    ck_assert_uint_eq(limits.memory_bytes, trees[_i].expected.memory_bytes);
    ck_assert_uint_eq(hd_cgroup_read_limits(root).memory_bytes, NONE);
}
END_TEST

START_TEST(a_default_device_leaves_room_for_the_program)
{
    ck_assert_uint_eq(hd_device_default_memory(NONE), 16384 * MIB);
    ck_assert_uint_eq(hd_device_default_memory(16384 * MIB), 12288 * MIB);
    ck_assert_uint_eq(hd_device_default_memory(512 * MIB + 5), 384 * MIB);
}
END_TEST

START_TEST(new_descriptors_avoid_closed_standard_streams)
{
    char pattern[] = P_tmpdir "/heddle-descriptor-XXXXXX";
    int made[7], reopened = 0;
    close_range(0, STDERR_FILENO, 0);
    made[0] = hd_open("/dev/null", O_RDWR, 0);
    made[1] = hd_open_memory_file("test");
    made[2] = hd_open_temporary(pattern);
    made[3] = hd_duplicate(made[0]);
    DIR *folder = hd_open_folder("/");
    made[4] = folder ? dirfd(folder) : -1;
    bool paired = hd_open_socket_pair(made + 5);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        reopened += fcntl(fd, F_GETFD) >= 0;
    unlink(pattern);
    ck_assert(paired && !reopened);
    for (size_t i = 0; i < HD_COUNT(made); i++)
        ck_assert(made[i] > STDERR_FILENO && fcntl(made[i], F_GETFD) == FD_CLOEXEC);
    closedir(folder);
}
END_TEST

START_TEST(a_kept_descriptor_is_left_alone_once_its_number_is_reused)
{
    hd_descriptor kept;
    int fd = hd_open_memory_file("ours"), theirs = hd_open_memory_file("theirs");
    ck_assert(hd_descriptor_keep(&kept, fd) && hd_descriptor_get(&kept) == fd);
    ck_assert_int_eq(dup2(theirs, fd), fd);
    ck_assert_int_eq(hd_descriptor_get(&kept), -1);
    hd_descriptor_close(&kept);
    ck_assert_int_ge(fcntl(fd, F_GETFD), 0);
    ck_assert(hd_descriptor_keep(&kept, fd));
    hd_descriptor_close(&kept);
    ck_assert_int_eq(fcntl(fd, F_GETFD), -1);
    ck_assert(!hd_descriptor_keep(&kept, -1) && hd_descriptor_get(&kept) == -1);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("host");
    TCase *tests = hd_test_case(suite, "host");
    tcase_add_loop_test(tests, the_tightest_group_sets_each_limit, 0, HD_COUNT(trees));
    tcase_add_test(tests, a_default_device_leaves_room_for_the_program);
    tcase_add_test(tests, new_descriptors_avoid_closed_standard_streams);
    tcase_add_test(tests, a_kept_descriptor_is_left_alone_once_its_number_is_reused);
    return suite;
}
