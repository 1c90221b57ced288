/* The interpreter against one thread at a time through hd_ir_evaluate: every pure operation at
 * every type, and random graphs, which are mostly irreducible. */
#include "ir/builder.h"
#include "ir/passes.h"
#include "tests/harness/suite.h"
#include "tests/interp/launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 1000, COLUMNS = 8 };

static uint64_t table[THREADS][COLUMNS];
static uint64_t random_state = 1;

static uint64_t random_bits(void)
{
    uint64_t x = random_state += UINT64_C(0x9E3779B97F4A7C15);
    x = (x ^ x >> 31) * UINT64_C(0xD6E8FEB86659FD93);
    return x ^ x >> 32;
}

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(random_bits() % limit);
}

static uint64_t float_bits(hd_ir_type type, double value)
{
    uint64_t bits = 0;
    if (type == HD_IR_F32)
        memcpy(&bits, &(float){(float)value}, sizeof(float));
    else
        memcpy(&bits, &value, sizeof value);
    return bits;
}

static uint64_t awkward_value(hd_ir_type type)
{
    static const double floats[] = {0,      0.5,    1,       1.5,     2.5,   INFINITY, NAN,
                                    0x1p31, 0x1p32, 0x1p63,  0x1p64,  1e-40, 1e-310,   65520,
                                    65519,  6e-5,   0x1p-25, 0x3p-25, 1e30,  32768,    256};
    const unsigned bits = hd_ir_bits(type);
    const uint64_t top = UINT64_C(1) << (bits - 1);
    const uint64_t integers[] = {0, 1, UINT64_MAX, top, top - 1, bits, bits - 1, below(70)};
    if (below(3) == 0)
        return random_bits() >> below(2) * below(64) & hd_low_bits(bits);
    if (hd_ir_is_float(type))
        return float_bits(type, floats[below(HD_COUNT(floats))]) ^ below(2) * top;
    return integers[below(HD_COUNT(integers))] & hd_low_bits(bits);
}

static hd_ir_builder begin(hd_arena *arena, hd_ir_inst **row)
{
    hd_ir_builder b = {.block = hd_ir_new_function(hd_ir_new_program(arena), "k")->blocks.items[0]};
    hd_ir_inst *base = hd_ir_load(&b, HD_IR_PARAM, HD_IR_WEAK,
                                  hd_ir_read_special(&b, HD_IR_PARAM_BASE), HD_IR_I64, 1)
                           ->next;
    hd_ir_inst *x = hd_ir_resize(&b, HD_IR_I64, false, hd_ir_read_special(&b, HD_IR_TID_X));
    *row = hd_ir_binary(&b, HD_IR_ADD, base, hd_ir_binary_const(&b, HD_IR_MUL, x, sizeof table[0]));
    return b;
}

static hd_ir_inst *load(hd_ir_builder *b, hd_ir_inst *row, uint32_t column, hd_ir_type type)
{
    hd_ir_inst *address = hd_ir_binary_const(b, HD_IR_ADD, row, column * sizeof(uint64_t));
    hd_ir_inst *value =
        hd_ir_load(b, HD_IR_GLOBAL, HD_IR_WEAK, address, type == HD_IR_I1 ? HD_IR_I8 : type, 1)
            ->next;
    return hd_ir_convert(b, HD_IR_TRUNC, type, value);
}

static void store(hd_ir_builder *b, hd_ir_inst *row, uint32_t column, hd_ir_inst *value)
{
    if (value->type == HD_IR_I1)
        value = hd_ir_convert(b, HD_IR_ZEXT, HD_IR_I8, value);
    hd_ir_store(b, HD_IR_GLOBAL, HD_IR_WEAK,
                hd_ir_binary_const(b, HD_IR_ADD, row, column * sizeof(uint64_t)), 1, &value);
}

static bool is_nan(hd_ir_op op, hd_ir_type type, uint64_t bits)
{
    if (op == HD_IR_TO_HALF)
        return (bits & 0x7FFF) > 0x7C00;
    return hd_ir_is_float(type) &&
           (bits & hd_low_bits(hd_ir_bits(type) - 1)) > float_bits(type, INFINITY);
}

/* Returns false if the operation does not take these types. */
static bool compare_operation(hd_ir_op op, hd_ir_type type, hd_ir_type operand_type, uint64_t imm,
                              bool constant)
{
    hd_arena arena = {0};
    hd_ir_inst *row, *operands[3];
    hd_ir_builder b = begin(&arena, &row);
    const char *pattern = hd_ir_ops[op].operands;
    const uint32_t count = (uint32_t)strlen(pattern);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = load(&b, row, i,
                           pattern[i] == 'p'   ? HD_IR_I1
                           : pattern[i] == 'w' ? HD_IR_I32
                                               : operand_type);
    if (constant)
        operands[1] = hd_ir_const(&b, HD_IR_I32, hd_ir_bits(type) - 3);
    store(&b, row, 3, hd_ir_emit(&b, op, type, imm, count, operands));
    hd_ir_emit(&b, HD_IR_EXIT, HD_IR_VOID, 0, 0, NULL);

    const bool valid = hd_ir_validate(b.block->function->program, NULL);
    if (valid) {
        memset(table, 0, sizeof table);
        for (uint32_t x = 0; x < THREADS; x++) {
            for (uint32_t i = 0; i < count; i++)
                table[x][i] = operands[i]->op == HD_IR_CONST ? operands[i]->imm
                                                             : awkward_value(operands[i]->type);
            table[x][4] = hd_ir_evaluate(op, type, operands[0]->type, imm, table[x]);
        }
        hd_test_run(b.block->function->program,
                    &(hd_test_launch){.block = {THREADS}, .buffer = table});
        for (const uint64_t *r = table[0]; r <= table[THREADS - 1]; r += COLUMNS)
            if (r[3] != r[4] && !(is_nan(op, type, r[3]) && is_nan(op, type, r[4])))
                ck_abort_msg("%s %lu, type %d from %d, of %lx %lx %lx gives %lx, not %lx",
                             hd_ir_ops[op].text, imm, type, operand_type, r[0], r[1], r[2], r[3],
                             r[4]);
    }
    hd_arena_free(&arena);
    return valid;
}

START_TEST(operations_agree)
{
    for (hd_ir_op op = HD_IR_SELECT; op <= HD_IR_TO_HALF; op++) {
        const uint32_t variants = op == HD_IR_FCMP ? 16 : op == HD_IR_FROUND ? 4 : 1;
        uint32_t forms = 0;
        for (hd_ir_type type = HD_IR_I1; type <= HD_IR_F64; type++) {
            for (hd_ir_type from = HD_IR_I1; from <= HD_IR_F64; from++)
                for (uint32_t imm = 0; imm < variants; imm++)
                    forms += compare_operation(op, type, from, imm, false);
            if (op >= HD_IR_SHL && op <= HD_IR_ASHR)
                compare_operation(op, type, type, 0, true);
        }
        ck_assert_msg(forms > 0, "%s was not tried", hd_ir_ops[op].text);
    }
}
END_TEST

/* Variables of three classes: 0 to 2 are i32, 3 to 5 are i64, and 6 is i1. The last counts down. */
enum { VARIABLES = 7, FUEL = VARIABLES, GRAPH_THREADS = 40 };

static hd_ir_type variable_type(uint32_t variable)
{
    return variable == 6 ? HD_IR_I1 : variable >= 3 && variable < 6 ? HD_IR_I64 : HD_IR_I32;
}

static hd_ir_inst *any_variable(hd_ir_builder *b, hd_ir_type type)
{
    return hd_ir_resize(b, type, below(2), hd_ir_get(b, below(VARIABLES)));
}

static void fill_block(hd_ir_builder *b)
{
    static const hd_ir_op ops[] = {HD_IR_XOR, HD_IR_ADD, HD_IR_SUB, HD_IR_UMULHI};
    /* Reading before any write makes swaps and rotations, which phis must do at once. */
    hd_ir_inst *values[4];
    uint32_t targets[4];
    const uint32_t count = below(5);
    for (uint32_t i = 0; i < count; i++) {
        const hd_ir_type type = variable_type(targets[i] = below(VARIABLES));
        values[i] = any_variable(b, type);
        if (below(2))
            values[i] = hd_ir_binary(b, ops[type == HD_IR_I1 ? 0 : below(HD_COUNT(ops))], values[i],
                                     any_variable(b, type));
    }
    for (uint32_t i = 0; i < count; i++)
        hd_ir_set(b, targets[i], values[i]);
}

static hd_ir_function *random_graph(hd_arena *arena)
{
    hd_ir_inst *row;
    hd_ir_builder b = begin(arena, &row);
    hd_ir_function *function = b.block->function;
    hd_ir_block *blocks[12];
    const uint32_t last = 1 + below(HD_COUNT(blocks) - 1);
    for (uint32_t i = 0; i <= last; i++)
        blocks[i] = hd_ir_new_block(function);
    for (uint32_t i = 0; i <= FUEL; i++)
        hd_ir_set(&b, hd_ir_new_variable(function, variable_type(i)),
                  load(&b, row, i, variable_type(i)));
    hd_ir_jump(&b, blocks[0]);
    for (uint32_t i = 0; i < last; i++) {
        b.block = blocks[i];
        fill_block(&b);
        hd_ir_inst *fuel = hd_ir_binary_const(&b, HD_IR_SUB, hd_ir_get(&b, FUEL), 1);
        hd_ir_set(&b, FUEL, fuel);
        hd_ir_inst *spent = hd_ir_binary_const(&b, HD_IR_SLT, fuel, 0);
        hd_ir_branch(&b, hd_ir_binary(&b, HD_IR_OR, spent, any_variable(&b, HD_IR_I1)),
                     blocks[i + 1 + below(HD_MIN(last - i, 2))], blocks[below(last + 1)]);
    }
    b.block = blocks[last];
    for (uint32_t i = 0; i < VARIABLES; i++)
        store(&b, row, i, hd_ir_get(&b, i));
    hd_ir_emit(&b, HD_IR_EXIT, HD_IR_VOID, 0, 0, NULL);
    return function;
}

static void run_thread(const hd_ir_function *function, uint32_t x, const void *buffer)
{
    uint64_t *values = calloc(function->inst_count, sizeof *values), variables[FUEL + 1] = {0};
    for (const hd_ir_inst *inst = function->blocks.items[0]->first; inst->op != HD_IR_EXIT;) {
        uint64_t in[3] = {0}, *out = &values[inst->id];
        for (uint32_t i = 0; i < inst->operand_count; i++)
            in[i] = values[inst->operands[i]->id];
        switch (inst->op) {
        case HD_IR_JUMP:
        case HD_IR_BRANCH:
            inst = inst->block->successors[inst->op == HD_IR_BRANCH && !in[0]]->first;
            continue;
        case HD_IR_CONST: *out = inst->imm; break;
        case HD_IR_SPECIAL: *out = inst->imm == HD_IR_TID_X ? x : (uintptr_t)&buffer; break;
        case HD_IR_GET: *out = variables[inst->imm]; break;
        case HD_IR_SET: variables[inst->imm] = in[0]; break;
        case HD_IR_LOAD: memcpy(out, (void *)in[0], hd_ir_bits(inst->next->type) / 8); break;
        case HD_IR_RESULT: *out = in[0]; break;
        case HD_IR_STORE:
            memcpy((void *)in[0], &in[1], hd_ir_bits(inst->operands[1]->type) / 8);
            break;
        default:
            *out = hd_ir_evaluate(inst->op, inst->type, inst->operands[0]->type, inst->imm, in);
        }
        inst = inst->next;
    }
    free(values);
}

START_TEST(random_graphs_agree)
{
    for (uint32_t seed = 0; seed < 2000; seed++) {
        uint64_t expected[GRAPH_THREADS][COLUMNS];
        hd_arena arena = {0};
        const hd_ir_function *function = random_graph(&arena);
        for (uint32_t x = 0; x < GRAPH_THREADS; x++)
            for (uint32_t i = 0; i < COLUMNS; i++)
                expected[x][i] = table[x][i] = i == FUEL ? below(40) : random_bits();
        for (uint32_t x = 0; x < GRAPH_THREADS; x++)
            run_thread(function, x, expected);
        hd_test_run(function->program,
                    &(hd_test_launch){.block = {GRAPH_THREADS}, .buffer = table});
        ck_assert_msg(memcmp(table, expected, sizeof expected) == 0, "graph %u differs", seed);
        hd_arena_free(&arena);
    }
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("interpreter");
    TCase *tests = hd_test_case(suite, "differential");
    tcase_add_test(tests, operations_agree);
    tcase_add_test(tests, random_graphs_agree);
    return suite;
}
