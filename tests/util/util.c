/* The containers against simple models, and the other utilities at their edges. */
#include "arch/processor.h"
#include "tests/harness/suite.h"
#include "util/alloc.h"
#include "util/map.h"
#include "util/ranges.h"
#include "util/settings.h"
#include "util/system.h"
#include "util/tasks.h"
#include "util/text.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Unlike ck_assert, this costs nothing when it holds. */
#define EXPECT(condition)                   \
    do {                                    \
        if (!(condition))                   \
            ck_abort_msg("%s", #condition); \
    } while (0)

enum { ITEMS = 300, STEPS = 20000 };

static uint32_t random_below(uint32_t limit)
{
    static uint64_t state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33) % limit;
}

static int checked_height(const hd_tree_node *node)
{
    if (!node)
        return 0;
    int left = checked_height(node->child[0]), right = checked_height(node->child[1]);
    EXPECT(abs(left - right) <= 1 && node->height == 1 + HD_MAX(left, right));
    return node->height;
}

START_TEST(a_tree_finds_its_nearest_keys)
{
    static hd_tree_node nodes[ITEMS];
    static bool present[ITEMS];
    hd_tree tree = {0};
    for (int step = 0; step < STEPS; step++) {
        uint32_t chosen = random_below(ITEMS), key = random_below(200);
        if ((present[chosen] = !present[chosen])) {
            nodes[chosen].key = 1 + random_below(190);
            hd_tree_insert(&tree, &nodes[chosen]);
        } else {
            hd_tree_remove(&tree, &nodes[chosen]);
        }
        checked_height(tree.root);
        uint64_t below = 0, above = UINT64_MAX;
        for (int i = 0; i < ITEMS; i++) {
            if (present[i] && nodes[i].key <= key)
                below = HD_MAX(below, nodes[i].key);
            if (present[i] && nodes[i].key >= key)
                above = HD_MIN(above, nodes[i].key);
        }
        const hd_tree_node *low = hd_tree_at_or_below(&tree, key),
                           *high = hd_tree_at_or_above(&tree, key);
        EXPECT((low ? low->key : 0) == below && (high ? high->key : UINT64_MAX) == above);
    }
}
END_TEST

START_TEST(a_tree_stays_balanced)
{
    static hd_tree_node nodes[4095];
    hd_tree tree = {0};
    for (size_t i = 0; i < HD_COUNT(nodes); i++) {
        nodes[i].key = i;
        hd_tree_insert(&tree, &nodes[i]);
    }
    ck_assert_int_eq(tree.root->height, 12);
}
END_TEST

START_TEST(ranges_never_overlap_and_merge_again)
{
    enum { START = 1000, SIZE = 4000 };
    static bool used[SIZE];
    static hd_range *taken[ITEMS];
    hd_ranges ranges = {0};
    ck_assert(hd_ranges_add(&ranges, START, SIZE, used));
    for (int step = 0; step < STEPS; step++) {
        hd_range **slot = &taken[random_below(ITEMS)];
        bool taking = !*slot;
        if (taking && !(*slot = hd_ranges_take(&ranges, 1 + random_below(50))))
            continue;
        uint64_t first = (*slot)->start - START, end = first + (*slot)->size;
        EXPECT(first < end && end <= SIZE);
        for (uint64_t i = first; i < end; used[i++] = taking)
            EXPECT(used[i] != taking);
        if (!taking) {
            hd_ranges_give(&ranges, *slot);
            *slot = NULL;
        }
    }
    for (int i = 0; i < ITEMS; i++)
        if (taken[i])
            hd_ranges_give(&ranges, taken[i]);
    ck_assert_ptr_null(hd_ranges_take(&ranges, SIZE + 1));
    hd_range *whole = hd_ranges_take(&ranges, SIZE);
    ck_assert(whole && whole->owner == used);
    hd_ranges_forget(&ranges, hd_ranges_give(&ranges, whole));
    ck_assert_ptr_null(ranges.free.root);
}
END_TEST

START_TEST(a_map_keeps_what_was_put)
{
    static void *model[ITEMS];
    hd_map map = {0};
    for (int step = 0; step < STEPS; step++) {
        uint64_t index = random_below(ITEMS), key = index << 40;
        EXPECT(hd_map_get(&map, key) == model[index]);
        if (random_below(2)) {
            EXPECT(hd_map_put(&map, key, model[index] = &model[step % ITEMS]));
        } else {
            EXPECT(hd_map_remove(&map, key) == model[index]);
            model[index] = NULL;
        }
    }
    hd_map_free(&map);
    hd_map names = {0};
    ck_assert(hd_map_put_text(&names, "warp", 4, &map));
    ck_assert_ptr_eq(hd_map_get_text(&names, "warps", 4), &map);
    ck_assert_ptr_null(hd_map_get_text(&names, "warps", 5));
    hd_map_free(&names);
}
END_TEST

static void allocate_for_ever(void *arena)
{
    for (;;)
        EXPECT(hd_arena_alloc(arena, 1, 1000));
}

START_TEST(exhaustion_is_reported)
{
    hd_arena arena = {0};
    hd_text text = {0};
    ck_assert_ptr_null(hd_arena_alloc(&arena, SIZE_MAX / 2, 4));
    hd_text_printf(&text, "%s %d", "lane", 31);
    hd_inject_failure(3, true);
    ck_assert(!hd_arena_try(&arena, allocate_for_ever, &arena));
    hd_text_printf(&text, "%9999d", 0);
    ck_assert(text.failed && hd_injected_failure_happened());
    ck_assert_str_eq(hd_text_string(&text), "lane 31");
    ck_assert(!hd_task_start(&(hd_task){0}, NULL));
    hd_inject_failure(-1, false);
    hd_arena_free(&arena);
    hd_text_free(&text);
}
END_TEST

static const char *const *environment;

static char *look_up(const char *name)
{
    for (const char *const *entry = environment; *entry; entry += 2)
        if (!strcmp(*entry, name))
            return (char *)entry[1];
    return NULL;
}

static const hd_settings *parse(const char *const *names_and_values)
{
    static hd_settings settings;
    environment = names_and_values;
    hd_settings_parse(&settings, look_up);
    return &settings;
}

#define PARSE(...) parse((const char *const[]){__VA_ARGS__, NULL})

START_TEST(settings_forgive_spaces_and_case)
{
    const hd_settings *settings =
        PARSE("HEDDLE_JIT", " Never ", "HEDDLE_DRIVER", "SIM", "HEDDLE_THREADS", " 7",
              "HEDDLE_TIMEOUT", "1.25", "XDG_CACHE_HOME", "/cache");
    ck_assert_str_eq(settings->error, "");
    ck_assert(settings->jit == HD_JIT_NEVER && settings->threads == 7);
    ck_assert_uint_eq(settings->timeout_ns, 1250000000);
    ck_assert_str_eq(settings->driver, "sim");
    ck_assert_str_eq(settings->cache_dir, "/cache/heddle");
    char untidy[64];
    snprintf(untidy, sizeof untidy, " %s\r", hd_level_name(0));
    untidy[1] = (char)toupper(untidy[1]);
    ck_assert_str_eq(PARSE("HEDDLE_JIT_TARGET", untidy)->jit_target, hd_level_name(0));
    ck_assert_ptr_null(PARSE("HEDDLE_JIT_TARGET", " ")->jit_target);
    ck_assert(PARSE("CUDA_LAUNCH_BLOCKING", " 1\r")->launch_blocking);
    ck_assert(!PARSE("CUDA_LAUNCH_BLOCKING", "False")->launch_blocking);
    ck_assert_uint_eq(PARSE("OMPI_COMM_WORLD_LOCAL_SIZE", "1")->threads, hd_usable_cores());
    ck_assert_uint_eq(PARSE("OMPI_COMM_WORLD_LOCAL_SIZE", "5000")->threads, 1);
    ck_assert_uint_eq(PARSE("LOCAL_WORLD_SIZE", "5000")->threads, 1);
}
END_TEST

START_TEST(a_wrong_setting_names_its_valid_values)
{
    ck_assert_str_eq(PARSE("HEDDLE_JIT", "maybe")->error,
                     "HEDDLE_JIT=maybe is not valid: use auto, always or never");
    ck_assert_ptr_nonnull(strstr(PARSE("HEDDLE_THREADS", "0")->error, "1 to 1024"));
    ck_assert_ptr_nonnull(strstr(PARSE("HEDDLE_THREADS", "1025")->error, "1 to 1024"));
    ck_assert_ptr_nonnull(strstr(PARSE("HEDDLE_TIMEOUT", "-1")->error, "seconds"));
    ck_assert_ptr_nonnull(strstr(PARSE("HEDDLE_DRIVER", "gpu")->error, "cpu, sim"));
    ck_assert_ptr_nonnull(strstr(PARSE("HEDDLE_TIMEOUT", ".")->error, "seconds"));
    ck_assert_ptr_nonnull(strstr(PARSE("HEDDLE_THREADS", "-18446744073709551615")->error, "1024"));
    const char *choices = strstr(PARSE("HEDDLE_JIT_TARGET", "abacus")->error, "use ") + 4;
    for (int level = 0; level < HD_LEVEL_COUNT; level++) {
        ck_assert_int_eq(strstr(choices, hd_level_name(level)) != NULL,
                         level <= hd_processor_level());
        ck_assert_ptr_nonnull(strstr(HD_LEVEL_CHOICES, hd_level_name(level)));
    }
    ck_assert_ptr_nonnull(strstr(PARSE("CUDA_LAUNCH_BLOCKING", "maybe")->error, "0 or 1"));

    static char long_path[PATH_MAX + 1];
    memset(long_path, '/', PATH_MAX);
    ck_assert_ptr_nonnull(strstr(PARSE("HEDDLE_CACHE_DIR", long_path)->error, "4096 bytes"));
}
END_TEST

START_TEST(the_settings_of_builds_are_forgiving_too)
{
    static hd_build_settings settings;
    environment =
        (const char *const[]){"HEDDLE_COMPILER", " Heddle-CC\r", "HEDDLE_NVCC", " /A/nvcc ", NULL};
    hd_build_settings_parse(&settings, look_up);
    ck_assert(settings.compiler == HD_COMPILER_HEDDLE_CC && settings.names_nvcc);
    ck_assert_str_eq(settings.nvcc, "/A/nvcc");
}
END_TEST

START_TEST(settings_may_change_until_the_start)
{
    setenv("HEDDLE_THREADS", "3", 1);
    ck_assert_uint_eq(hd_settings_get()->threads, 3);
    setenv("HEDDLE_THREADS", "5", 1);
    hd_settings_read_at_start();
    setenv("HEDDLE_THREADS", "7", 1);
    ck_assert_uint_eq(hd_settings_get()->threads, 5);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("util");
    TCase *tests = hd_test_case(suite, "util");
    tcase_add_test(tests, a_tree_finds_its_nearest_keys);
    tcase_add_test(tests, a_tree_stays_balanced);
    tcase_add_test(tests, ranges_never_overlap_and_merge_again);
    tcase_add_test(tests, a_map_keeps_what_was_put);
    tcase_add_test(tests, exhaustion_is_reported);
    tcase_add_test(tests, settings_forgive_spaces_and_case);
    tcase_add_test(tests, a_wrong_setting_names_its_valid_values);
    tcase_add_test(tests, the_settings_of_builds_are_forgiving_too);
    tcase_add_test(tests, settings_may_change_until_the_start);
    return suite;
}
