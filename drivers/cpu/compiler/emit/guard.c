/* Guards. Each is a quick test that may fail for a good access, for example because of an idle
 * lane's address, and a call that then looks at each active lane. */
#include "drivers/cpu/compiler/emit/emit.h"

/* The scalar test adds the lanes' offsets to a base. With larger ones that could overflow, so
 * they are left to the vector test. */
#define NEAR_LANE (INT64_C(1) << 40)

typedef struct bounds {
    hd_ref start, end;
} bounds;

static bool is_in_an_inner_loop(const hd_emitter *e)
{
    const hd_ir_loop *loop = e->block->loop;
    if (!loop)
        return false;
    for (uint32_t i = loop->header->index; i <= loop->last->index; i++)
        if (e->current->function->blocks.items[i]->loop != loop)
            return false;
    return true;
}

/* A fitted window (see protocol.h) makes the test shorter, and a vector's much shorter, at the
 * price of a call into the runtime in each launch. A block has a fixed number, half for each
 * form of the kernel. Guards in innermost loops repay the call best, and may take them all.
 * Others may take only the first few, and then only if they test a vector or the function has
 * few guards: in long straight-line code, the calls would cost a short launch more than they
 * save. */
static void offer_fitted_window(hd_emitter *e, hd_guard_group *group, bool tests_a_vector)
{
    enum { FOR_EACH_FORM = HD_FITTED_WINDOWS / 2, FEW = 16 };
    uint32_t *taken = &e->fitted_windows[e->current->by_lane];
    const uint32_t most = is_in_an_inner_loop(e)                          ? FOR_EACH_FORM
                          : tests_a_vector || e->guard_group_count <= FEW ? FEW
                                                                          : 0;
    if (group->base->type != HD_IR_I64 || *taken >= most)
        return;
    group->fitted = e->current->by_lane * FOR_EACH_FORM + ++*taken;
    group->tests_alignment = group->alignment_varies; /* that call tests it */
}

#define FITTED_FIELD(e, group, field)                                      \
    hd_offset(e, HD_BLOCK_FIELD(e, fitted),                                \
              (int64_t)(((group)->fitted - 1) * sizeof(hd_fitted_window) + \
                        offsetof(hd_fitted_window, field)))

/* These loads are not marked invariant, even where the values are. LLVM would hoist them out of
 * loops and keep them in registers, but a comparison with memory is as quick and needs none. */
static bounds bounds_of(hd_emitter *e, const hd_guard_group *group)
{
    const hd_ir_space space = group->first->space;
    if (hd_ir_address_type(space) == HD_IR_I32) {
        const hd_window fixed = hd_offset_bounds(space, e->plan->shape.local_bytes);
        return (bounds){hd_constant(e->i64, (uint64_t)fixed.start),
                        space == HD_IR_SHARED ? hd_load(e, e->i64, HD_BLOCK_FIELD(e, shared_end))
                                              : hd_constant(e->i64, (uint64_t)fixed.end)};
    }
    hd_ref window = group->fitted
                        ? FITTED_FIELD(e, group, bases)
                        : hd_offset(e, HD_BLOCK_FIELD(e, windows),
                                    (int64_t)((group->writes * HD_WINDOWS + group->window) *
                                              sizeof(hd_window)));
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

/* The least and the most that the members and the lanes add to a base. `shape` may be null. */
static hd_window reach_of(const hd_guard_group *group, const hd_shape *shape)
{
    int64_t least = 0, most = 0;
    for (uint32_t lane = 0; shape && lane < HD_WARP_SIZE; lane++) {
        least = HD_MIN(least, hd_shape_offset(shape, lane));
        most = HD_MAX(most, hd_shape_offset(shape, lane));
    }
    return (hd_window){least + group->least, most + group->most};
}

/* Tests each group's lowest and highest address against the window. If adding to a base
 * overflows, that base is far outside any address space, and the access faults by itself. */
static void test_regular(hd_emitter *e, const hd_guard_group *group, LLVMBasicBlockRef slow)
{
    const hd_shape *shape = hd_shape_of(e, group->base);
    const hd_window reach = group->fitted ? (hd_window){0, 0} : reach_of(group, shape);
    if (shape->wraps)
        leave_if(e,
                 hd_compare_const(e, LLVMIntNE,
                                  hd_binary(e, LLVMAnd, hd_wrapped_lanes(e, group->base), e->mask),
                                  0),
                 slow);
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += shape->group) {
        hd_ref base = LLVMBuildSExt(e->b, hd_base_at(e, group->base, first), e->i64, "");
        if (first ? group->alignment_varies : group->tests_alignment)
            leave_if(e, is_misaligned(e, group, base), slow);
        hd_ref lowest = hd_binary_const(e, LLVMAdd, base, (uint64_t)reach.start);
        leave_if(e, hd_compare(e, LLVMIntSLT, lowest, bounds_of(e, group).start), slow);
        hd_ref highest = hd_binary_const(e, LLVMAdd, base, (uint64_t)reach.end);
        leave_if(e, hd_compare(e, LLVMIntSGE, highest, bounds_of(e, group).end), slow);
    }
}

/* Whether testing each group's first index is enough to rule out a wrap. A first index that
 * passes is below HD_JIT_MOST_REGULAR_INDEX, and the other lanes add less than half as much
 * again, which 31 bits hold. */
static bool is_plain_index(const hd_emitter *e, const hd_ir_inst *index)
{
    const hd_shape *shape = hd_shape_of(e, index);
    bool plain = hd_shape_is_regular(shape) &&
                 (!shape->wraps || ((index->op == HD_IR_SEXT || index->op == HD_IR_ZEXT) &&
                                    index->operands[0]->type == HD_IR_I32));
    for (uint32_t lane = 0; plain && lane < HD_WARP_SIZE; lane++)
        plain = (uint64_t)hd_shape_offset(shape, lane) < HD_JIT_MOST_REGULAR_INDEX / 2;
    return plain;
}

/* An address that may wrap comes with code that finds its wrapped lanes. But an index that
 * passed try_index has none. So the accesses are given the guard's own answer, which is 0 on the
 * quick path, and LLVM deletes the other code. */
static void use_own_wrapped_lanes(hd_emitter *e, const hd_guard_group *group)
{
    for (uint32_t i = 0; group->wrapped && i < group->addresses.count; i++)
        e->values[group->addresses.items[i]->id].parts[HD_WRAPPED] =
            hd_read_slot(e, group->wrapped);
}

/* Most addresses are &array[i], where the array is a parameter or a variable and i is not
 * negative. The fitted window then holds how many indices pass, and one unsigned comparison of i
 * stands for the whole of test_regular. Goes to `passed` if it succeeds. */
static void try_index(hd_emitter *e, hd_guard_group *group, hd_addresses *parts,
                      LLVMBasicBlockRef passed)
{
    hd_ir_inst *const *terms = group->base->operands;
    if (!group->fitted || group->alignment_varies || group->base->op != HD_IR_ADD)
        return;
    const bool second_is_start = hd_jit_seems_like_an_offset(terms[0]);
    const hd_ir_inst *start = terms[second_is_start], *index = terms[!second_is_start];
    const uint64_t factor = hd_small_factor(index), scale = factor ? factor : 1;
    if (!hd_jit_seems_like_an_offset(index) ||
        (start->op != HD_IR_RESULT && start->op != HD_IR_SYMBOL) ||
        !hd_jit_is_fixed_for_launch(start))
        return;
    index = factor ? index->operands[0] : index;
    if (!is_plain_index(e, index))
        return;
    /* With array[i - 2] among the members, indices are counted from 2. */
    const uint64_t skipped = ((uint64_t)HD_MAX(-group->least, 0) + scale - 1) / scale;
    LLVMBasicBlockRef unusual = hd_new_block(e, "unusual");
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += hd_shape_of(e, group->base)->group)
        leave_if(e,
                 hd_compare(e, LLVMIntUGE,
                            hd_binary_const(e, LLVMSub, hd_base_at(e, index, first), skipped),
                            hd_load(e, e->i64, FITTED_FIELD(e, group, index_count))),
                 unusual);
    group->wrapped = hd_new_slot(e, e->i32);
    hd_write_slot(e, group->wrapped, hd_word(0));
    LLVMBuildBr(e->b, passed);
    LLVMPositionBuilderAtEnd(e->b, unusual);
    hd_write_slot(e, group->wrapped,
                  hd_shape_of(e, index)->wraps ? hd_find_wrapped_lanes(e, index) : hd_word(0));
    use_own_wrapped_lanes(e, group);
    parts->base = hd_binary_const(e, LLVMAdd, hd_base_at(e, start, 0), skipped * scale);
    parts->scale = scale;
}

/* The least index whose scaled value is at least `bytes`. If the scale is no power of two, this
 * may be one too many if `upward`, and otherwise one too few. Either only narrows the window. */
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
    /* The test is `index - first >= count`, unsigned. Some processors compare vectors only as
     * signed, and flipping the sign bit of both scalars makes that the same test, at no cost in
     * vector code. */
    hd_ref biased[] = {first, count};
    for (size_t i = 0; i < HD_COUNT(biased); i++)
        biased[i] =
            hd_splat(e,
                     hd_binary_const(e, LLVMXor, LLVMBuildTrunc(e->b, biased[i], e->i32, ""),
                                     UINT32_C(1) << 31),
                     HD_WARP_SIZE);
    return hd_compare(e, LLVMIntSGE, hd_binary(e, LLVMSub, indices, biased[0]), biased[1]);
}

static hd_ref indices_outside_fitted(hd_emitter *e, const hd_guard_group *group, hd_ref indices)
{
    hd_ref first = hd_load(e, e->i32, FITTED_FIELD(e, group, first_index));
    hd_ref count =
        LLVMBuildTrunc(e->b, hd_load(e, e->i64, FITTED_FIELD(e, group, index_count)), e->i32, "");
    return hd_compare(e, LLVMIntUGE,
                      hd_binary(e, LLVMSub, indices, hd_splat(e, first, HD_WARP_SIZE)),
                      hd_splat(e, count, HD_WARP_SIZE));
}

/* For 64-bit addresses. One is outside if its distance from either end is negative, so or-ing
 * the two distances leaves one sign to test. */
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
    return (hd_addresses){.base = hd_constant(e->i64, 0),
                          .indices = hd_vector_of(e, group->base),
                          .scale = 1,
                          .source = group->base};
}

static void test_varying(hd_emitter *e, hd_guard_group *group, const hd_addresses *parts,
                         LLVMBasicBlockRef slow)
{
    const bool is_narrow = LLVMTypeOf(parts->indices) == hd_vector_type(HD_IR_I32);
    const bool aligns_as_base = parts->scale % group->widest.use.alignment == 0;
    if (is_narrow && !parts->base_varies)
        offer_fitted_window(e, group, true);
    if (group->tests_alignment && aligns_as_base)
        leave_if(e, is_misaligned(e, group, parts->base), slow);
    hd_ref strays = group->fitted ? indices_outside_fitted(e, group, parts->indices)
                    : is_narrow ? stray_indices(e, group, parts->base, parts->indices, parts->scale)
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
    const hd_window reach = reach_of(group, shape);
    hd_jit_guard_site site = {.least = reach.start,
                              .most = reach.end,
                              .fitted = (uint8_t)group->fitted,
                              .writes = group->writes,
                              .window = (uint8_t)group->window,
                              .member_count = group->members.count};
    site.scale = parts->scale;
    if (shape)
        site.group = (uint8_t)shape->group;
    else
        site.wide_indices = LLVMTypeOf(parts->indices) == hd_vector_type(HD_IR_I64);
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
    if (parts->scale)
        hd_store(e, parts->base, FIELD(origin));
    if (!shape)
        hd_store(e, parts->indices, FIELD(words));
#undef FIELD
    hd_emit_preserving_call(e, HD_JIT_GUARD, call);
}

void hd_emit_guard(hd_emitter *e, const hd_ir_inst *inst)
{
    hd_guard_group *group = e->guard_groups[inst->id];
    if (!group) /* an earlier one has stood for it */
        return;
    const hd_shape *shape = hd_shape_of(e, group->base);
    LLVMBasicBlockRef slow = hd_new_block(e, "doubtful"), passed = hd_new_block(e, "passed");
    hd_addresses parts = {0};
    if (has_scalar_test(shape, group->widest.use.alignment)) {
        offer_fitted_window(e, group, false);
        try_index(e, group, &parts, passed);
        test_regular(e, group, slow);
    } else {
        shape = NULL;
        parts = take_apart(e, group);
        test_varying(e, group, &parts, slow);
    }
    LLVMBuildBr(e->b, passed);
    LLVMPositionBuilderAtEnd(e->b, slow);
    call_runtime(e, group, shape, &parts);
    LLVMBuildBr(e->b, passed);
    LLVMPositionBuilderAtEnd(e->b, passed);
    use_own_wrapped_lanes(e, group);
}
