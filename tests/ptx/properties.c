/* Seeded damage to good inputs, which must end in an explained error or in valid IR. */
#include "ptx/module.h"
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
              counts.lowered > ROUNDS && counts.indexed > ROUNDS);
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

#define HEADER ".version 9.0 .target sm_80\n"
#define USES(body) ".entry k { .reg .b32 r; .reg .b64 a; " body " }\n"

/* Texts on which an index could go wrong, and whether it is to be made of each. */
static const struct {
    const char *text;
    bool is_indexed;
} awkward[] = {
    {HEADER ".entry a { // }\n /* }\n\r */ .pragma \"}\\\"\";\r\n\r{ } }\n" USES("trap;"), true},
    {HEADER ".shared .b8 x, y[3];\n.func f { .shared .b16 z; st.shared.b16 [z], 1; }\n.shared .b8 "
            "w;\n" USES("st.shared.b8 [w], 1; st.shared.b8 [y], 1; call f; st.shared.b8 [x], 1;"),
     true},
    {HEADER ".func f;\n" USES("call f;") ".func g { call f; }\n.func f { call g; }", true},
    {HEADER
     ".const .b32 c, d;\n" USES(".reg .pred p; ld.const.b32 r, [d]; isspacep.const p, a; @p trap;"),
     true},
    {HEADER ".extern .func absent;\n.global .u64 t = absent;\n" USES("ld.global.u64 a, [t];"),
     true},
    {HEADER ".func f {}\n.entry other { .reg .b64 a; mov.u64 a, f; }\n" USES(
         "p: .callprototype _ (); call a, p;"),
     true},
    {HEADER ".entry a { .global .u32 v = 1; }\n" USES(""), false},
    {HEADER ".entry a { .file 1 \"a.cu\" }\n" USES(".loc 1 2 3\ntrap;"), false},
    {HEADER ".entry a {\n@@DWARF }\n}\n" USES(""), false},
    {HEADER ".entry a {\n#line 1 }\n}\n" USES(""), false},
    {HEADER ".global .u32 v<2>;\n" USES("ld.global.u32 r, [v1];"), false},
    {HEADER ".func f {}\n.func g;\n.alias g, f;\n" USES("call g;"), false},
};

/* Spaces move each text past every place in the vectors that skip a body. */
START_TEST(an_index_gives_the_same_kernels)
{
    const char *text = awkward[_i].text, *body = strchr(text, '{') + 1;
    for (int spaces = 0; spaces <= 32; spaces++) {
        hd_text shifted = {0};
        hd_text_printf(&shifted, "%.*s%*s%s", (int)(body - text), text, spaces, "", body);
        survival counts = {0};
        char *problem = survive_ptx(shifted.data, shifted.length, &counts);
        ck_assert_msg(!problem, "%.900s", problem);
        ck_assert_uint_eq(counts.parsed, 1);
        ck_assert_uint_eq(counts.indexed, awkward[_i].is_indexed);
        hd_text_free(&shifted);
    }
}
END_TEST

START_TEST(an_index_hides_names_that_come_later)
{
    static const char text[] = HEADER USES("ld.global.u32 r, [v];") ".global .u32 v;";
    hd_ptx_module *index;
    hd_text log = {0};
    ck_assert_int_eq(hd_ptx_index(text, strlen(text), &index, NULL), 0);
    ck_assert_int_ne(hd_ptx_complete_kernel(index, hd_ptx_find_kernel(index, "k"), &log), 0);
    ck_assert_ptr_nonnull(strstr(log.data, "line 2: error: v is not declared"));
    hd_text_free(&log);
    hd_ptx_free(index);
}
END_TEST

static size_t bytes_of_slice(int constants)
{
    hd_text text = {0};
    hd_text_puts(&text, HEADER USES(""));
    for (int i = 0; i < constants; i++)
        hd_text_printf(&text, ".const .b32 c%d;\n", i);
    hd_ptx_module *index;
    const hd_ptx_module *slice;
    ck_assert_int_eq(hd_ptx_index(text.data, text.length, &index, NULL), 0);
    ck_assert_int_eq(hd_ptx_open_kernel(index, hd_ptx_find_kernel(index, "k"), &slice, NULL), 0);
    size_t bytes = slice->arena.reserved;
    hd_ptx_close_kernel(index, slice);
    hd_ptx_free(index);
    hd_text_free(&text);
    return bytes;
}

START_TEST(a_slice_pays_nothing_for_constants_that_it_does_not_use)
{
    ck_assert_uint_eq(bytes_of_slice(4000), bytes_of_slice(0));
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("properties");
    TCase *damage = hd_test_case(suite, "damage");
    tcase_add_test(damage, damaged_ptx_is_refused_or_valid);
    tcase_add_loop_test(damage, damaged_fatbins_are_refused_or_valid, 0, PACKING_COUNT);
    tcase_add_loop_test(damage, findings_stay_fixed, 0, HD_COUNT(findings));
    TCase *index = hd_test_case(suite, "index");
    tcase_add_loop_test(index, an_index_gives_the_same_kernels, 0, HD_COUNT(awkward));
    tcase_add_test(index, an_index_hides_names_that_come_later);
    tcase_add_test(index, a_slice_pays_nothing_for_constants_that_it_does_not_use);
    return suite;
}
