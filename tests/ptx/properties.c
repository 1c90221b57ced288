/* Seeded damage to good inputs, which must end in an explained error or in valid IR. */
#include "tests/harness/suite.h"
#include "tests/ptx/fatbin_writer.h"
#include "tests/ptx/survive.h"

#include <glob.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 300 };

static uint32_t below(uint64_t *state, size_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)((*state >> 33) % limit);
}

/* A word at a random place, with its leading dot if it has one. */
static const char *random_word(uint64_t *state, const hd_text *text, size_t *length)
{
    static const char separators[] = " \n,;.[]{}()";
    const char *at = text->data + below(state, text->length);
    at += strcspn(at, separators);
    at += strspn(at, " \n,;[]{}()");
    *length = (*at == '.') + strcspn(at + (*at == '.'), separators);
    return at;
}

/* Swapping a word for another of its sort often leaves text that parses, and so tests lowering. */
static void mutate(uint64_t *state, const hd_text *original, hd_text *mutant)
{
    size_t length, other_length;
    const char *word = random_word(state, original, &length), *other;
    do
        other = random_word(state, original, &other_length);
    while (*other != *word && below(state, 64));
    hd_text_append(mutant, original->data, (size_t)(word - original->data));
    hd_text_append(mutant, other, below(state, 16) ? other_length : 0);
    if (below(state, 32))
        hd_text_puts(mutant, word + length);
}

static glob_t find_programs(void)
{
    const char *source = getenv("HEDDLE_TEST_SOURCE");
    ck_assert_int_eq(chdir(source ? source : "."), 0);
    glob_t found;
    ck_assert_int_eq(glob("tests/ptx/programs/*.ptx", 0, NULL, &found), 0);
    return found;
}

START_TEST(damaged_ptx_is_refused_or_valid)
{
    glob_t files = find_programs();
    survival counts = {0};
    for (size_t i = 0; i < files.gl_pathc; i++) {
        hd_text original = {0};
        ck_assert(hd_text_read_file(&original, files.gl_pathv[i]));
        for (uint64_t round = 0; round < ROUNDS; round++) {
            hd_text mutant = {0};
            mutate(&(uint64_t){round}, &original, &mutant);
            char *problem = survive_ptx(hd_text_string(&mutant), mutant.length, &counts);
            ck_assert_msg(!problem, "%s, round %d: %.900s", files.gl_pathv[i], (int)round, problem);
            hd_text_free(&mutant);
        }
        hd_text_free(&original);
    }
    ck_assert(counts.parsed > ROUNDS && counts.parsed < ROUNDS * files.gl_pathc &&
              counts.lowered > ROUNDS);
    globfree(&files);
}
END_TEST

START_TEST(damaged_fatbins_are_refused_or_valid)
{
    hd_text fatbin = {0};
    add_entry(&fatbin, MACHINE_CODE_ENTRY, 80, RAW, "\177ELF");
    add_entry(&fatbin, PTX_ENTRY, 80, (packing)_i,
              ".version 9.0 .target sm_80 .entry k { ret; ret; ret; }");
    survival counts = {0};
    for (size_t at = 0; at < fatbin.length; at++) {
        for (int bit = 0; bit < 8; bit++) {
            fatbin.data[at] ^= (char)(1 << bit);
            char *problem = survive_image(fatbin.data, fatbin.length, &counts);
            ck_assert_msg(!problem, "bit %d of byte %zu: %.900s", bit, at, problem);
            fatbin.data[at] ^= (char)(1 << bit);
        }
    }
    ck_assert(counts.lowered > 0 && counts.lowered < 8 * fatbin.length);
    hd_text_free(&fatbin);
}
END_TEST

/* Inputs with which the fuzzers once broke a promise. */
static const char *const findings[] = {
    ".version 9.0 .target sm_05 .entry k {}",
    ".version 9.0 .target sm_80 .entry k .address_size 64",
};

START_TEST(findings_stay_fixed)
{
    char *problem = survive_ptx(findings[_i], strlen(findings[_i]), &(survival){0});
    ck_assert_msg(!problem, "%.900s", problem);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("properties");
    TCase *damage = hd_test_case(suite, "damage");
    tcase_add_test(damage, damaged_ptx_is_refused_or_valid);
    tcase_add_loop_test(damage, damaged_fatbins_are_refused_or_valid, 0, PACKING_COUNT);
    tcase_add_loop_test(damage, findings_stay_fixed, 0, HD_COUNT(findings));
    return suite;
}
