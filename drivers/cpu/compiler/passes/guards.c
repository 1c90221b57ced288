/* The pass `guards` puts a GUARD before each access that might be stray or misaligned; see
 * simt/confine.h. It proves what it can, so that less is tested at run time:
 *
 * - An interval and a count of low zero bits for each value. In a block of 256 threads, the offset
 *   of tile[threadIdx.x] is 0 to 1020 and a multiple of 4, so that shared access needs no guard.
 * - That an address is a pointer plus multiples of the access's size. Then only the pointer's
 *   alignment is in doubt, and one test of it serves for the accesses that follow.
 *
 * It also guesses which accesses use the same allocation, and gives them one window. The proofs
 * must be sound; a wrong guess only costs time.
 *
 * Needs: SSA form, with ordered blocks, after `specialize` and before `local-memory`. Leaves: every
 * access either proved to be allowed, or after a GUARD of its address. So `optimize-again` must
 * leave each generic access generic. */
#include "drivers/cpu/compiler/passes/passes.h"
#include "util/map.h"

enum { MOST_DEPTH = 16, MOST_FIXED_DEPTH = 6, MOST_PHIS = 16 };

/* What holds for a value in every thread. The interval is of its low 32 bits, read as signed. */
typedef struct facts {
    int64_t least, most;
    unsigned zeros; /* low bits */
} facts;

typedef struct guarder {
    const hd_ir_program *program;
    const hd_jit_shape *shape;
    facts *facts;         /* by instruction id */
    hd_map windows[2];    /* for reading and writing: by root pointer, one of `numbers` */
    hd_map aligners;      /* by root pointer: a guard that shows it to be aligned */
    uint32_t *numbers;    /* each window's own */
    uint32_t assigned[2]; /* how many roots have one */
} guarder;

static const facts anything = {INT32_MIN, INT32_MAX, 0};

static facts between(int64_t least, int64_t most)
{
    return least >= INT32_MIN && most <= INT32_MAX ? (facts){least, most, 0} : anything;
}

static facts either(facts x, facts y)
{
    return between(HD_MIN(x.least, y.least), HD_MAX(x.most, y.most));
}

static facts product(facts x, facts y)
{
    facts by_least = either(between(x.least * y.least, x.least * y.least),
                            between(x.most * y.least, x.most * y.least));
    return either(by_least, either(between(x.least * y.most, x.least * y.most),
                                   between(x.most * y.most, x.most * y.most)));
}

static facts interval_of_binary(hd_ir_op op, facts x, facts y)
{
    bool natural = x.least >= 0 && y.least >= 0, by_count = y.least >= 0 && y.most < 31;
    switch (op) {
    case HD_IR_ADD: return between(x.least + y.least, x.most + y.most);
    case HD_IR_SUB: return between(x.least - y.most, x.most - y.least);
    case HD_IR_MUL: return product(x, y);
    case HD_IR_SHL: return by_count ? product(x, between(1 << y.least, 1 << y.most)) : anything;
    case HD_IR_LSHR:
        return by_count && natural   ? between(x.least >> y.most, x.most >> y.least)
               : by_count && y.least ? between(0, UINT32_MAX >> y.least)
                                     : anything;
    case HD_IR_AND:
        if (x.least < 0 && y.least < 0)
            return anything;
        return between(0, natural ? HD_MIN(x.most, y.most) : x.least >= 0 ? x.most : y.most);
    case HD_IR_OR:
    case HD_IR_XOR: return natural ? between(0, x.most + y.most) : anything;
    case HD_IR_UDIV: return natural && y.least ? between(0, x.most / y.least) : anything;
    case HD_IR_UREM: return y.least > 0 ? between(0, y.most - 1) : anything;
    case HD_IR_SMIN: return between(HD_MIN(x.least, y.least), HD_MIN(x.most, y.most));
    case HD_IR_SMAX: return between(HD_MAX(x.least, y.least), HD_MAX(x.most, y.most));
    case HD_IR_UMIN: return y.least >= 0 ? between(0, y.most) : anything;
    default: return anything;
    }
}

/* Whether the result's low 32 bits follow from those of the operands. */
static bool ignores_high_bits(const hd_ir_inst *inst)
{
    switch (inst->op) {
    case HD_IR_CONST:
    case HD_IR_ZEXT:
    case HD_IR_SEXT:
    case HD_IR_SELECT:
    case HD_IR_PHI:
    case HD_IR_ADD:
    case HD_IR_SUB:
    case HD_IR_MUL:
    case HD_IR_AND:
    case HD_IR_OR:
    case HD_IR_XOR: return true;
    case HD_IR_SHL: return inst->operands[1]->op == HD_IR_CONST && inst->operands[1]->imm < 32;
    default: return false;
    }
}

static facts interval_of(const guarder *g, const hd_ir_inst *inst)
{
    hd_ir_inst *const *in = inst->operands;
    if (inst->type != HD_IR_I32 && !(inst->type == HD_IR_I64 && ignores_high_bits(inst)))
        return anything;
    switch (inst->op) {
    case HD_IR_CONST: return between(hd_sign_extend(inst->imm, 32), hd_sign_extend(inst->imm, 32));
    case HD_IR_SPECIAL:
        return between(0, (int64_t)hd_jit_most_of_special((hd_ir_special)inst->imm, g->shape));
    case HD_IR_ZEXT:
        return in[0]->type == HD_IR_I32 ? g->facts[in[0]->id]
                                        : between(0, (int64_t)hd_low_bits(hd_ir_bits(in[0]->type)));
    case HD_IR_SEXT:
    case HD_IR_TRUNC: return g->facts[in[0]->id];
    case HD_IR_SELECT: return either(g->facts[in[1]->id], g->facts[in[2]->id]);
    case HD_IR_PHI: {
        facts all = g->facts[in[0]->id];
        for (uint32_t i = 0; i < inst->operand_count; i++) {
            if (inst->block->predecessors.items[i]->index >= inst->block->index)
                return anything;
            all = either(all, g->facts[in[i]->id]);
        }
        return all;
    }
    default:
        return inst->operand_count == 2 && (hd_ir_ops[inst->op].flags & HD_IR_PURE)
                   ? interval_of_binary(inst->op, g->facts[in[0]->id], g->facts[in[1]->id])
                   : anything;
    }
}

static unsigned zeros_of(const guarder *g, const hd_ir_inst *inst)
{
    hd_ir_inst *const *in = inst->operands;
    unsigned x = inst->operand_count ? g->facts[in[0]->id].zeros : 0, fewest = 64;
    switch (inst->op) {
    case HD_IR_CONST: return inst->imm ? (unsigned)__builtin_ctzll(inst->imm) : 64;
    case HD_IR_MUL: return x + g->facts[in[1]->id].zeros;
    case HD_IR_SHL: return x + (in[1]->op == HD_IR_CONST ? (unsigned)HD_MIN(in[1]->imm, 64) : 0);
    case HD_IR_AND: return HD_MAX(x, g->facts[in[1]->id].zeros);
    case HD_IR_ZEXT:
    case HD_IR_SEXT:
    case HD_IR_TRUNC: return x;
    case HD_IR_ADD:
    case HD_IR_SUB:
    case HD_IR_OR:
    case HD_IR_XOR:
    case HD_IR_PHI:
    case HD_IR_SELECT:
        for (uint32_t i = inst->op == HD_IR_SELECT; i < inst->operand_count; i++)
            fewest = HD_MIN(fewest, g->facts[in[i]->id].zeros);
        return fewest;
    default: return 0;
    }
}

/* Intervals take one pass, in which a loop's phis may be anything. Low zeros are also followed
 * round loops: each value starts with as many as any access needs, and loses some until nothing
 * changes. So in `for (at = 0; ...; at += 4)`, `at` has no bound, but keeps two zeros. */
static void find_facts(guarder *g, const hd_ir_function *function)
{
    const unsigned enough = (unsigned)__builtin_ctz(HD_WINDOW_GRAIN);
    g->facts = HD_NEW_ARRAY(g->program->arena, facts, function->inst_count);
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            g->facts[inst->id] = interval_of(g, inst);
            g->facts[inst->id].zeros = enough;
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        HD_IR_FOR_BLOCKS (block, function) {
            HD_IR_FOR_INSTS (inst, block) {
                unsigned zeros = zeros_of(g, inst), *known = &g->facts[inst->id].zeros;
                changed |= zeros < *known;
                *known = HD_MIN(*known, zeros);
            }
        }
    }
}

bool hd_jit_seems_like_an_offset(const hd_ir_inst *value)
{
    return value->op == HD_IR_CONST || value->op == HD_IR_MUL || value->op == HD_IR_SHL ||
           value->op == HD_IR_SEXT || value->op == HD_IR_ZEXT || value->op == HD_IR_AND;
}

/* The pointer that an address seems to be an offset from. At an addition it takes the first term,
 * unless that looks like an offset, and at a loop's phi the value from before the loop. So p is the
 * root of p + 4 * i, of 4 * i + p, and of q in `for (q = p; ...; q += 4)`. */
static const hd_ir_inst *root_of(const hd_ir_inst *address)
{
    for (int depth = 0; depth < MOST_DEPTH; depth++) {
        uint32_t next = 0;
        if (address->op == HD_IR_ADD)
            next = hd_jit_seems_like_an_offset(address->operands[0]);
        else if (address->op == HD_IR_PHI && address->block->loop &&
                 address->block->loop->header == address->block)
            next = address->block->predecessors.items[0]->index >= address->block->index;
        else
            break;
        address = address->operands[next];
    }
    return address;
}

static bool is_fixed(const hd_ir_inst *value, int depth)
{
    switch (value->op) {
    case HD_IR_CONST:
    case HD_IR_SYMBOL: return true;
    case HD_IR_SPECIAL: return value->imm >= HD_IR_NCTAID_X && value->imm <= HD_IR_NCTAID_Z;
    case HD_IR_RESULT:
        return value->operands[0]->op == HD_IR_LOAD && hd_ir_reads_a_parameter(value->operands[0]);
    default: break;
    }
    bool fixed = depth && value->operand_count && (hd_ir_ops[value->op].flags & HD_IR_PURE);
    for (uint32_t i = 0; fixed && i < value->operand_count; i++)
        fixed = is_fixed(value->operands[i], depth - 1);
    return fixed;
}

bool hd_jit_is_fixed_for_launch(const hd_ir_inst *value)
{
    return is_fixed(value, MOST_FIXED_DEPTH);
}

typedef struct stride_proof {
    const facts *facts;
    const hd_ir_inst *root, *phis[MOST_PHIS]; /* which are taken to hold while they are proved */
    uint32_t phi_count, bytes;
} stride_proof;

static bool is_multiple(const stride_proof *proof, const hd_ir_inst *value)
{
    return 1u << proof->facts[value->id].zeros >= proof->bytes;
}

/* Whether the address is always the root plus a multiple of the access's size. A loop's phi is
 * proved by induction: it is assumed to be so while its operands are examined. */
static bool strides_from_root(stride_proof *proof, const hd_ir_inst *address)
{
    while (address->op == HD_IR_ADD) {
        const bool first_is_step = is_multiple(proof, address->operands[0]);
        if (!first_is_step && !is_multiple(proof, address->operands[1]))
            return false;
        address = address->operands[first_is_step];
    }
    bool holds = address == proof->root;
    for (uint32_t i = 0; i < proof->phi_count; i++)
        holds |= address == proof->phis[i];
    if (holds || address->op != HD_IR_PHI || proof->phi_count == MOST_PHIS)
        return holds;
    proof->phis[proof->phi_count++] = address;
    for (uint32_t i = 0; i < address->operand_count; i++)
        if (!strides_from_root(proof, address->operands[i]))
            return false;
    return true;
}

/* Whether the address is aligned for all the launch's threads or for none, as is that of a[i] where
 * `a` is a parameter. */
static bool aligns_for_good(const guarder *g, const hd_ir_inst *address, uint32_t bytes)
{
    stride_proof proof = {.facts = g->facts, .root = root_of(address), .bytes = bytes};
    return hd_jit_is_fixed_for_launch(proof.root) && strides_from_root(&proof, address);
}

/* Accesses through one pointer nearly always use one allocation, so they share a window: a[i] and
 * a[i + 1] have one, and b[i] has another. With more roots than windows, the numbers are used
 * again, and roots that share one may keep moving it. */
static uint32_t window_for(guarder *g, const hd_ir_inst *address, bool writes)
{
    const uintptr_t root = (uintptr_t)root_of(address);
    uint32_t *number = hd_map_get(&g->windows[writes], root);
    if (!number) {
        number = &g->numbers[g->assigned[writes]++ % HD_WINDOWS];
        hd_map_put(&g->windows[writes], root, number);
    }
    return *number;
}

static bool is_in_bounds(const guarder *g, const hd_ir_inst *access, uint32_t bytes)
{
    const facts *offset = &g->facts[access->operands[0]->id];
    if (hd_ir_address_type(access->space) != HD_IR_I32)
        return false;
    /* Dynamic shared memory can only add to the static. */
    const hd_window bounds =
        hd_offset_bounds(access->space, access->space == HD_IR_SHARED ? g->program->shared_bytes
                                                                      : g->shape->local_bytes);
    return offset->least >= bounds.start && offset->most + bytes <= bounds.end;
}

/* Whether a thread that gets here has passed a guard that showed the same root to be aligned. If
 * not, this guard will show it for later ones. */
static bool was_shown_aligned(guarder *g, hd_ir_inst *guard)
{
    const uintptr_t root = (uintptr_t)root_of(guard->operands[0]);
    const hd_ir_inst *earlier = hd_map_get(&g->aligners, root);
    if (earlier && earlier->imm >= guard->imm && hd_ir_dominates(earlier->block, guard->block))
        return true;
    hd_map_put(&g->aligners, root, guard);
    return false;
}

static void guard(guarder *g, hd_ir_inst *access)
{
    hd_ir_inst *address = access->operands[0];
    const uint32_t bytes = hd_ir_access_bytes(access);
    const bool writes = access->op != HD_IR_LOAD;
    hd_jit_guard fields = {.action = access->op == HD_IR_ATOMIC ? HD_UPDATES
                                     : writes                   ? HD_WRITES
                                                                : HD_READS,
                           .is_aligned = 1u << g->facts[address->id].zeros >= bytes};
    if (hd_ir_reads_a_parameter(access) || (fields.is_aligned && is_in_bounds(g, access, bytes)))
        return;
    if (address->type == HD_IR_I64) {
        fields.window = window_for(g, address, writes);
        fields.aligns_for_good = aligns_for_good(g, address, bytes);
    }
    hd_ir_builder b = {access->block, access, access->location};
    hd_ir_inst *inst = hd_ir_emit(&b, HD_IR_GUARD, HD_IR_VOID, bytes, 1, &address);
    inst->space = access->space;
    fields.is_aligned |= fields.aligns_for_good && was_shown_aligned(g, inst);
    inst->modifier = fields.modifier;
}

void hd_jit_insert_guards(hd_ir_program *program, const hd_jit_shape *shape)
{
    guarder g = {.program = program,
                 .shape = shape,
                 .windows = {{.arena = program->arena}, {.arena = program->arena}},
                 .aligners.arena = program->arena,
                 .numbers = HD_NEW_ARRAY(program->arena, uint32_t, HD_WINDOWS)};
    for (uint32_t i = 0; i < HD_WINDOWS; i++)
        g.numbers[i] = i;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        hd_ir_function *function = program->functions.items[i];
        find_facts(&g, function);
        HD_IR_FOR_BLOCKS (block, function)
            HD_IR_FOR_INSTS (inst, block)
                if (hd_jit_is_access(inst))
                    guard(&g, inst);
    }
}
