#include "ir/builder.h"
#include "ir/passes.h"
#include "tests/harness/suite.h"

#include <string.h>

static hd_arena arena;

static hd_ir_program *parse_valid(const char *text)
{
    hd_text log = {0};
    hd_ir_program *program = hd_ir_parse(&arena, text, &log);
    ck_assert_msg(program && hd_ir_validate(program, &log), "%s", hd_text_string(&log));
    return program;
}

static uint32_t count_ops(const hd_ir_function *function, hd_ir_op op)
{
    uint32_t count = 0;
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            count += inst->op == op;
    return count;
}

START_TEST(text_parses_back)
{
    const char *text = "shared_bytes 64\nlocal_bytes 16\nopen_stack\nimport \"a\\22b\"\n"
                       "function \"k\"\n"
                       "^0:\n"
                       "    %0:i64 = symbol 0 @1\n"
                       "    %1 = load.global.acquire %0 ~2\n"
                       "    %2:f32 = result %1\n"
                       "    %3:f32 = result 1 %1\n"
                       "    jump ^1\n"
                       "^1: ^1 ^0\n"
                       "    %5:f32 = phi %6 %2\n"
                       "    %6:f32 = const 0x7fc00001\n"
                       "    %7:i1 = fcmp 12 %5 %3\n"
                       "    branch %7 ^1 ^2\n"
                       "^2: ^1\n"
                       "    helper free %0\n"
                       "    exit\n"
                       "location 1 7 \"k.cu\" 3\n";
    hd_text printed = {0};
    hd_ir_print(parse_valid(text), &printed);
    ck_assert_str_eq(printed.data, text);
}
END_TEST

static const struct {
    const char *body, *fault;
} invalid[] = {
    {"%0:i32 = const 1\n%1:i64 = const 1\n%2:i32 = add %0 %1\nexit", "wrong types"},
    {"%0:i32 = add %1 %1\n%1:i32 = const 1\nexit", "does not dominate"},
    {"%0:i64 = const 1\nstore.shared %0 %0\nexit", "wrong types"},
    {"%0:i32 = const 1", "terminator"},
    {"%0:i32 = get 0\nexit", "wrong operands"},
    {"jump ^0", "wrong predecessors"},
    {"return", "wrong operands"},
    {"%0:i32 = add %7 %7\nexit", "does not define"},
    {"%0:i32 = const 1\nhelper free %0\nexit", "operand address has the wrong type"},
    {"helper free\nexit", "another number of operands"},
    {"%0:i64 = const 1\nhelper free %0 %0\nexit", "another number of operands"},
    {"%0:i64 = const 1\nhelper free %0 ~1\nexit", "name and modifier"},
    {"%0:i64 = const 1\nhelper malloc %0\nexit", "another number of results"},
    {"%0:i64 = const 1\n%1 = helper free %0\n%2:i64 = result %1\nexit",
     "another number of results"},
    {"%0 = helper clock\n%1:i32 = result %0\nexit", "result time has the wrong type"},
    {"%0:f64 = const 1\n%1 = helper math %0 ~999\n%2:f64 = result %1\nexit", "name and modifier"},
    /* These depend on the modifier: atanh has one argument, and cudaGetLastError none. */
    {"%0:f64 = const 1\n%1 = helper math %0 %0\n%2:f64 = result %1\nexit",
     "another number of operands"},
    {"%0:i64 = const 1\n%1 = helper runtime_call %0\n%2:i64 = result %1\nexit",
     "another number of operands"},
    /* Fetches in two dimensions, and in one with a float. */
    {"%0:i64 = const 1\n%1:f32 = const 1\nhelper texture_fetch %0 %1 ~2\nexit",
     "another number of operands"},
    {"%0:i64 = const 1\n%1:i32 = const 1\nhelper texture_fetch %0 %1 ~1\nexit",
     "operand coordinate has the wrong type"},
    {"frobnicate", "line 2: unknown operation"},
};

START_TEST(faults_are_named)
{
    hd_text log = {0};
    const char *text = hd_arena_printf(&arena, "function \"k\"\n%s\n", invalid[_i].body);
    hd_ir_program *program = hd_ir_parse(&arena, text, &log);
    ck_assert(!program || !hd_ir_validate(program, &log));
    ck_assert_msg(strstr(log.data, invalid[_i].fault), "%s", log.data);
}
END_TEST

START_TEST(loops_become_contiguous)
{
    /* The exit lies between the loops' blocks, and the inner loop has two entries. */
    hd_ir_function *f = parse_valid("function \"k\"\n%0:i1 = const 1\njump ^1\n"
                                    "^1:\nbranch %0 ^2 ^3\n"
                                    "^2:\nexit\n"
                                    "^3:\nbranch %0 ^4 ^5\n"
                                    "^4:\nbranch %0 ^5 ^1\n"
                                    "^5:\njump ^4\n"
                                    "^6:\njump ^2\n")
                            ->functions.items[0];
    hd_ir_block **blocks = f->blocks.items;
    ck_assert_uint_eq(f->blocks.count, 6);
    ck_assert_int_eq(blocks[5]->last->op, HD_IR_EXIT);
    ck_assert_uint_eq(blocks[5]->predecessors.count, 1);
    ck_assert(blocks[1]->loop->last == blocks[4] && !blocks[1]->loop->irreducible);
    ck_assert(blocks[4]->loop->header == blocks[3] && blocks[4]->loop->irreducible);
    ck_assert(blocks[4]->loop->parent == blocks[1]->loop);
    ck_assert(blocks[4]->dominator == blocks[2] && blocks[5]->dominator == blocks[1]);
}
END_TEST

START_TEST(variables_become_phis)
{
    hd_ir_program *program = parse_valid("function \"k\"\nvariables i32 i32\njump ^1\n"
                                         "^1:\n%0:i32 = get 0\n%1:i32 = const 1\n"
                                         "%2:i32 = add %0 %1\nset 0 %2\n"
                                         "%3:i32 = get 1\n%4:i32 = mul %3 %3\nset 1 %4\n"
                                         "%5:i1 = ult %2 %1\nbranch %5 ^1 ^2\n"
                                         "^2:\nexit\n");
    hd_ir_function *f = program->functions.items[0];
    hd_ir_to_ssa(f);
    ck_assert(hd_ir_validate(program, NULL));
    ck_assert_uint_eq(count_ops(f, HD_IR_GET) + count_ops(f, HD_IR_SET), 0);
    ck_assert_uint_eq(count_ops(f, HD_IR_PHI), 2);
    ck_assert(hd_ir_remove_dead_code(f));
    ck_assert_uint_eq(count_ops(f, HD_IR_PHI), 1);
    const hd_ir_inst *phi = f->blocks.items[1]->first;
    ck_assert(phi->operands[0]->op == HD_IR_CONST && phi->operands[0]->imm == 0);
    ck_assert_int_eq(phi->operands[1]->op, HD_IR_ADD);
}
END_TEST

static const struct {
    hd_ir_op op;
    hd_ir_type type, from;
    uint64_t operands[3], result;
} known[] = {
    {HD_IR_SDIV, HD_IR_I32, HD_IR_I32, {0x80000000, 0xFFFFFFFF}, 0x80000000},
    {HD_IR_UDIV, HD_IR_I16, HD_IR_I16, {5, 0}, 0xFFFF},
    {HD_IR_SREM, HD_IR_I32, HD_IR_I32, {0xFFFFFFF9, 4}, 0xFFFFFFFD},
    {HD_IR_SMULHI, HD_IR_I64, HD_IR_I64, {UINT64_MAX, 2}, UINT64_MAX},
    {HD_IR_SHL, HD_IR_I32, HD_IR_I32, {1, 32}, 0},
    {HD_IR_ASHR, HD_IR_I16, HD_IR_I16, {0x8000, 99}, 0xFFFF},
    {HD_IR_FUNNEL_LEFT, HD_IR_I32, HD_IR_I32, {0x80000001, 0x80000001, 40}, 0x180},
    {HD_IR_CLZ, HD_IR_I32, HD_IR_I32, {0}, 32},
    {HD_IR_FMAX, HD_IR_F32, HD_IR_F32, {0x7FC00000, 0x3F800000}, 0x3F800000},
    {HD_IR_FMIN, HD_IR_F32, HD_IR_F32, {0, 0x80000000}, 0x80000000},
    {HD_IR_FLUSH, HD_IR_F32, HD_IR_F32, {0x80000001}, 0x80000000},
    {HD_IR_FTOS, HD_IR_I32, HD_IR_F32, {0x4F000000}, 0x7FFFFFFF},
    {HD_IR_FTOU, HD_IR_I32, HD_IR_F32, {0xBF800000}, 0},
    {HD_IR_STOF, HD_IR_F32, HD_IR_I32, {16777219}, 0x4B800002},
    {HD_IR_TO_HALF, HD_IR_I16, HD_IR_F32, {0x477FF000}, 0x7C00},
};

START_TEST(operations_are_total)
{
    ck_assert_uint_eq(
        hd_ir_evaluate(known[_i].op, known[_i].type, known[_i].from, 0, known[_i].operands),
        known[_i].result);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("ir");
    TCase *all = hd_test_case(suite, "all");
    tcase_add_test(all, text_parses_back);
    tcase_add_loop_test(all, faults_are_named, 0, HD_COUNT(invalid));
    tcase_add_test(all, loops_become_contiguous);
    tcase_add_test(all, variables_become_phis);
    tcase_add_loop_test(all, operations_are_total, 0, HD_COUNT(known));
    return suite;
}
