/* Guards. Each is a quick test that may fail for a good access, for example because of an idle
 * lane's address, and a call that then looks at each active lane. Guards of one block whose
 * addresses differ only by constants share both. */
#include "drivers/cpu/compiler/emit.h"

/* Larger constants, and lanes further apart, are left to the vector test, where nothing overflows.
 */
#define NEAR_CONSTANT (INT64_C(1) << 24)
#define NEAR_LANE (INT64_C(1) << 40)

typedef struct hd_guard_group {
    const hd_ir_inst *first, *base;
    HD_VECTOR(hd_jit_guard_member) members;
    int64_t least, most;        /* of their offsets */
    hd_jit_guard_member widest; /* if this is aligned, so are the others */
    bool writes, tests_alignment;
    uint32_t window;
} hd_guard_group;

static const hd_ir_inst *split_address(const hd_ir_inst *address, int64_t *offset)
{
    const bool adds = address->op == HD_IR_ADD && address->operands[1]->op == HD_IR_CONST;
    *offset = adds ? hd_sign_extend(address->operands[1]->imm, hd_ir_bits(address->type)) : 0;
    if (adds && *offset > -NEAR_CONSTANT && *offset < NEAR_CONSTANT)
        return address->operands[0];
    *offset = 0;
    return address;
}

static bool aligns_alike(const hd_jit_guard_member *x, const hd_jit_guard_member *y)
{
    return (x->offset - y->offset) % HD_MIN(x->use.alignment, y->use.alignment) == 0;
}

static void join(hd_emitter *e, hd_guard_group *group, const hd_jit_guard_member *member,
                 hd_jit_guard fields)
{
    HD_PUSH(e->arena, group->members, *member);
    group->least = HD_MIN(group->least, member->offset);
    group->most = HD_MAX(group->most, member->offset);
    if (member->use.alignment > group->widest.use.alignment)
        group->widest = *member;
    group->tests_alignment |= !fields.is_aligned;
    /* What may be written may be read, so one window for writing does for all. */
    if (fields.action != HD_READS && !group->writes) {
        group->writes = true;
        group->window = fields.window;
    }
}

static void add_to_a_group(hd_emitter *e, hd_map *open, const hd_ir_inst *guard)
{
    const hd_jit_guard fields = {.modifier = guard->modifier};
    hd_jit_guard_member member = {.use = {.bytes = guard->imm,
                                          .location = guard->location,
                                          .alignment = (uint8_t)guard->imm,
                                          .space = guard->space,
                                          .action = fields.action,
                                          .window = fields.window}};
    const hd_ir_inst *base = split_address(guard->operands[0], &member.offset);
    const uint64_t key = (uint64_t)base->id << 8 | guard->space;
    hd_guard_group *group = hd_map_get(open, key);
    if (!group || !aligns_alike(&group->widest, &member)) {
        group = e->guard_groups[guard->id] = HD_NEW(e->arena, hd_guard_group);
        *group = (hd_guard_group){.first = guard,
                                  .base = base,
                                  .least = member.offset,
                                  .most = member.offset,
                                  .widest = member,
                                  .window = fields.window};
        hd_map_put(open, key, group);
    }
    join(e, group, &member, fields);
}

/* After these the lanes may be others, or the thread may never get to its next access. */
static bool ends_groups(const hd_ir_inst *inst)
{
    const uint32_t flags = hd_ir_flags(inst);
    return inst->op == HD_IR_BARRIER || inst->op == HD_IR_CALL ||
           (flags & (HD_IR_MEETS | HD_IR_ENDS)) ||
           (inst->op == HD_IR_HELPER && (flags & HD_IR_EFFECT));
}

void hd_group_guards(hd_emitter *e)
{
    const hd_ir_function *function = e->current->function;
    hd_map open = {.arena = e->arena};
    e->guard_groups = HD_NEW_ARRAY(e->arena, hd_guard_group *, function->inst_count);
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            if (inst->op == HD_IR_GUARD)
                add_to_a_group(e, &open, inst);
            else if (ends_groups(inst))
                open = (hd_map){.arena = e->arena};
        }
    }
}

/* The quick tests. */

typedef struct bounds {
    hd_ref start, end;
} bounds;

/* These loads are not invariant, even where the values are: an operand in memory costs less than a
 * register. */
static bounds bounds_of(hd_emitter *e, const hd_guard_group *group)
{
    const hd_ir_space space = group->first->space;
    if (hd_ir_address_type(space) == HD_IR_I32) {
        const hd_window fixed = hd_offset_bounds(space, e->plan->shape.local_bytes);
        return (bounds){hd_constant(e->i64, (uint64_t)fixed.start),
                        space == HD_IR_SHARED ? hd_load(e, e->i64, HD_BLOCK_FIELD(e, shared_end))
                                              : hd_constant(e->i64, (uint64_t)fixed.end)};
    }
    hd_ref window =
        hd_offset(e, HD_BLOCK_FIELD(e, windows),
                  (int64_t)((group->writes * HD_WINDOWS + group->window) * sizeof(hd_window)));
    return (bounds){hd_load(e, e->i64, hd_offset(e, window, offsetof(hd_window, start))),
                    hd_load(e, e->i64, hd_offset(e, window, offsetof(hd_window, end)))};
}

/* Goes on if `fails` is false. */
static void leave_if(hd_emitter *e, hd_ref fails, LLVMBasicBlockRef slow)
{
    LLVMBasicBlockRef next = hd_new_block(e, "guarded");
    hd_branch(e, fails, HD_RARELY, slow, next);
    LLVMPositionBuilderAtEnd(e->b, next);
}

/* `address` may be a vector. */
static hd_ref is_misaligned(hd_emitter *e, const hd_guard_group *group, hd_ref address)
{
    const uint64_t low_bits = group->widest.use.alignment - 1u;
    return hd_compare_const(e, LLVMIntNE, hd_binary_const(e, LLVMAnd, address, low_bits),
                            -(uint64_t)group->widest.offset & low_bits);
}

static bool has_scalar_test(const hd_shape *shape, uint32_t alignment)
{
    bool fits = hd_shape_is_regular(shape);
    for (uint32_t lane = 0; fits && lane < HD_WARP_SIZE; lane++) {
        const int64_t offset = hd_shape_offset(shape, lane);
        fits = offset % alignment == 0 && offset > -NEAR_LANE && offset < NEAR_LANE;
    }
    return fits;
}

/* An address so large that adding to it overflows is one that the processor refuses by itself. */
static void test_regular(hd_emitter *e, const hd_guard_group *group, LLVMBasicBlockRef slow)
{
    const hd_shape *shape = hd_shape_of(e, group->base);
    if (shape->wraps)
        leave_if(e,
                 hd_compare_const(e, LLVMIntNE,
                                  hd_binary(e, LLVMAnd, hd_wrapped_lanes(e, group->base), e->mask),
                                  0),
                 slow);
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += shape->group) {
        int64_t least = 0, most = 0;
        for (uint32_t lane = first; lane < first + shape->group; lane++) {
            least = HD_MIN(least, hd_shape_offset(shape, lane));
            most = HD_MAX(most, hd_shape_offset(shape, lane));
        }
        hd_ref base = LLVMBuildSExt(e->b, hd_base_at(e, group->base, first), e->i64, "");
        if (group->tests_alignment)
            leave_if(e, is_misaligned(e, group, base), slow);
        hd_ref lowest = hd_binary_const(e, LLVMAdd, base, (uint64_t)(least + group->least));
        leave_if(e, hd_compare(e, LLVMIntSLT, lowest, bounds_of(e, group).start), slow);
        hd_ref highest = hd_binary_const(e, LLVMAdd, base, (uint64_t)(most + group->most));
        leave_if(e, hd_compare(e, LLVMIntSGE, highest, bounds_of(e, group).end), slow);
    }
}

/* The least index whose scaled value is at least `bytes`. An odd scale may give one more if
 * `upward`, and otherwise one less. */
static hd_ref index_at(hd_emitter *e, hd_ref bytes, uint64_t scale, bool upward)
{
    if (!hd_is_power_of_two(scale))
        return hd_binary_const(e, LLVMAdd, hd_binary_const(e, LLVMSDiv, bytes, scale), upward);
    return hd_binary_const(e, LLVMAShr, hd_binary_const(e, LLVMAdd, bytes, scale - 1),
                           (uint64_t)__builtin_ctzll(scale));
}

static hd_ref limited(hd_emitter *e, const char *how, hd_ref value, int64_t limit)
{
    return hd_intrinsic(e, how, (hd_ref[]){value, hd_constant(e->i64, (uint64_t)limit)}, 2);
}

/* Turns the bounds into bounds on the indices, so that the vector's test stays in 32 bits. */
static hd_ref stray_indices(hd_emitter *e, const hd_guard_group *group, hd_ref base, hd_ref indices,
                            uint64_t scale)
{
    const bounds allowed = bounds_of(e, group);
    hd_ref first = index_at(e,
                            hd_binary(e, LLVMSub, allowed.start,
                                      hd_binary_const(e, LLVMAdd, base, (uint64_t)group->least)),
                            scale, true);
    hd_ref end = index_at(e,
                          hd_binary(e, LLVMSub, allowed.end,
                                    hd_binary_const(e, LLVMAdd, base, (uint64_t)group->most)),
                          scale, false);
    first = limited(e, "llvm.smax", first, INT32_MIN);
    end = limited(e, "llvm.smin", end, INT32_MAX);
    hd_ref count = limited(e, "llvm.smax", hd_binary(e, LLVMSub, end, first), 0);
    /* Both sides are offset by the sign bit, since x86 compares vectors only as signed. */
    hd_ref biased[] = {first, count};
    for (size_t i = 0; i < HD_COUNT(biased); i++)
        biased[i] =
            hd_splat(e,
                     hd_binary_const(e, LLVMXor, LLVMBuildTrunc(e->b, biased[i], e->i32, ""),
                                     UINT32_C(1) << 31),
                     HD_WARP_SIZE);
    return hd_compare(e, LLVMIntSGE, hd_binary(e, LLVMSub, indices, biased[0]), biased[1]);
}

static hd_ref stray_addresses(hd_emitter *e, const hd_guard_group *group, hd_ref addresses)
{
    const bounds allowed = bounds_of(e, group);
    hd_ref first = hd_binary_const(e, LLVMSub, allowed.start, (uint64_t)group->least);
    hd_ref last = hd_binary_const(e, LLVMSub, allowed.end, (uint64_t)group->most + 1);
    hd_ref above = hd_binary(e, LLVMSub, addresses, hd_splat(e, first, HD_WARP_SIZE));
    hd_ref below = hd_binary(e, LLVMSub, hd_splat(e, last, HD_WARP_SIZE), addresses);
    return hd_compare_const(e, LLVMIntSLT, hd_binary(e, LLVMOr, above, below), 0);
}

/* Each lane's address is base + scale * its signed index; the base is an integer. */
static hd_addresses take_apart(hd_emitter *e, const hd_guard_group *group)
{
    if (group->base->type == HD_IR_I64) {
        hd_addresses parts = hd_split_address(e, group->base);
        if (LLVMTypeOf(parts.indices) == hd_vector_type(HD_IR_I32))
            return parts;
    }
    return (hd_addresses){hd_constant(e->i64, 0), hd_vector_of(e, group->base), 1, group->base};
}

static void test_varying(hd_emitter *e, const hd_guard_group *group, const hd_addresses *parts,
                         LLVMBasicBlockRef slow)
{
    const bool is_narrow = LLVMTypeOf(parts->indices) == hd_vector_type(HD_IR_I32);
    const bool aligns_as_base = parts->scale % group->widest.use.alignment == 0;
    if (group->tests_alignment && aligns_as_base)
        leave_if(e, is_misaligned(e, group, parts->base), slow);
    hd_ref strays = is_narrow ? stray_indices(e, group, parts->base, parts->indices, parts->scale)
                              : stray_addresses(e, group, parts->indices);
    if (group->tests_alignment && !aligns_as_base) {
        hd_ref base = LLVMBuildTrunc(e->b, parts->base, is_narrow ? e->i32 : e->i64, "");
        hd_ref low =
            hd_binary(e, LLVMAdd, hd_binary_const(e, LLVMMul, parts->indices, parts->scale),
                      hd_splat(e, base, HD_WARP_SIZE));
        strays = hd_binary(e, LLVMOr, strays, is_misaligned(e, group, low));
    }
    leave_if(e,
             hd_compare_const(e, LLVMIntNE,
                              hd_binary(e, LLVMAnd, hd_lanes_to_mask(e, strays), e->mask), 0),
             slow);
}

/* The call. */

static hd_ref constant_data(hd_emitter *e, hd_ref value)
{
    hd_ref global = LLVMAddGlobal(e->module, LLVMTypeOf(value), "guard");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, _Alignof(hd_jit_guard_site));
    return global;
}

static hd_ref constant_bytes(const void *bytes, size_t size)
{
    return LLVMConstStringInContext2(hd_llvm, bytes, size, true);
}

/* A kernel has few different patterns, and each is stored once. */
static hd_ref lane_table(hd_emitter *e, const int64_t *numbers)
{
    const size_t size = HD_WARP_SIZE * sizeof *numbers;
    if (!numbers)
        return LLVMConstNull(e->pointer);
    hd_ref table = hd_map_get_text(&e->lane_tables, (const char *)numbers, size);
    if (!table) {
        table = constant_data(e, constant_bytes(numbers, size));
        hd_map_put_text(&e->lane_tables, (const char *)numbers, size, table);
    }
    return table;
}

/* `shape` is null unless the test was a scalar one. */
static hd_ref describe(hd_emitter *e, hd_guard_group *group, const hd_shape *shape,
                       const hd_addresses *parts)
{
    hd_jit_guard_site site = {.member_count = group->members.count};
    if (shape) {
        site.group = shape->group;
    } else {
        site.scale = parts->scale;
        site.wide_indices = LLVMTypeOf(parts->indices) == hd_vector_type(HD_IR_I64);
    }
    const size_t plain = offsetof(hd_jit_guard_site, scale);
    hd_ref fields[] = {
        lane_table(e, shape ? shape->offsets : NULL), lane_table(e, shape ? shape->wraps : NULL),
        constant_bytes((const char *)&site + plain, sizeof site - plain),
        constant_bytes(group->members.items, group->members.count * sizeof(hd_jit_guard_member))};
    return constant_data(e, LLVMConstStructInContext(hd_llvm, fields, HD_COUNT(fields), true));
}

static void call_runtime(hd_emitter *e, hd_guard_group *group, const hd_shape *shape,
                         const hd_addresses *parts)
{
    hd_ref call =
        hd_scratch(e, 0, shape ? offsetof(hd_jit_guard_call, words) : sizeof(hd_jit_guard_call));
#define FIELD(name) hd_offset(e, call, offsetof(hd_jit_guard_call, name))
    hd_store(e, e->warp, FIELD(warp));
    hd_store(e, describe(e, group, shape, parts), FIELD(site));
    hd_store(e, e->mask, FIELD(mask));
    hd_store(e, hd_first_thread(e), FIELD(first_thread));
    if (shape && shape->wraps)
        hd_store(e, hd_wrapped_lanes(e, group->base), FIELD(wrapped));
    for (uint32_t first = 0; shape && first < HD_WARP_SIZE; first += shape->group)
        hd_store(e, LLVMBuildSExt(e->b, hd_base_at(e, group->base, first), e->i64, ""),
                 hd_offset(e, FIELD(bases), (int64_t)(first / shape->group * sizeof(uint64_t))));
    if (!shape) {
        hd_store(e, parts->base, FIELD(bases));
        hd_store(e, parts->indices, FIELD(words));
    }
#undef FIELD
    hd_emit_preserving_call(e, HD_JIT_GUARD, call);
}

void hd_emit_guard(hd_emitter *e, const hd_ir_inst *inst)
{
    hd_guard_group *group = e->guard_groups[inst->id];
    if (!group) /* an earlier one has stood for it */
        return;
    const hd_shape *shape = hd_shape_of(e, group->base);
    LLVMBasicBlockRef slow = hd_new_block(e, "doubtful");
    hd_addresses parts = {0};
    if (has_scalar_test(shape, group->widest.use.alignment)) {
        test_regular(e, group, slow);
    } else {
        shape = NULL;
        parts = take_apart(e, group);
        test_varying(e, group, &parts, slow);
    }
    LLVMBasicBlockRef passed = LLVMGetInsertBlock(e->b);
    LLVMPositionBuilderAtEnd(e->b, slow);
    call_runtime(e, group, shape, &parts);
    LLVMBuildBr(e->b, passed);
    LLVMPositionBuilderAtEnd(e->b, passed);
}
