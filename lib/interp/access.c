/* Steps that touch memory. They use only running lanes' addresses, and write only those lanes.
 * A load's or a store's `imm` is an offset that preparation has folded out of its address, and a
 * load of parameters with no operand is relative to their base. */
#include "interp/vectorize.h"

#include "interp/addresses.h"

#include <stdatomic.h>
#include <string.h>

/* Blocks are often 16 threads wide, so each half of a warp, a *row*, is looked at by itself. If a
 * row's addresses are consecutive, it takes one vector access; if they are equal, one load. */
#define ROW 16
#define WHOLE_ROW 0xFFFFu
/* GCC would unroll so short a loop before its vectorizer saw it. */
#define HD_EACH_IN_ROW(lane) \
    HD_INDEPENDENT _Pragma("GCC unroll 1") for (uint32_t lane = 0; lane < ROW; lane++)

/* An access's *pattern* has these bits for the first row, and the same shifted left by one for the
 * second. */
enum { CONSECUTIVE = 1, EQUAL = 4 };

HD_INLINE uint32_t rows_with_all(const int8_t *truths)
{
    const uint32_t lanes = hd_pack_mask(truths);
    return ((lanes & WHOLE_ROW) == WHOLE_ROW) | (uint32_t)(lanes >> ROW == WHOLE_ROW) << 1;
}

#define FIND_PATTERN(type)                                                     \
    const type *lanes = at->lanes, first = lanes[0], second = lanes[ROW];      \
    HD_EACH_LANE (lane) {                                                      \
        const type distance = lanes[lane] - (lane < ROW ? first : second);     \
        consecutive[lane] = (int8_t)-(distance == (type)(lane % ROW * bytes)); \
        equal[lane] = (int8_t)-(distance == 0);                                \
    }

HD_INLINE uint32_t pattern_of(hd_machine *machine, const hd_step *step, const hd_addresses *at,
                              uint32_t bytes)
{
    if (at->form == HD_AT_LOCAL)
        return 0;
    if (step->in[2] & HD_PATTERN_KNOWN)
        return machine->patterns[step->in[2] % HD_PATTERNS];
    int8_t consecutive[HD_WARP_SIZE], equal[HD_WARP_SIZE];
    if (at->form == HD_AT_HOST) {
        FIND_PATTERN(uint64_t)
    } else {
        FIND_PATTERN(uint32_t)
    }
    return machine->patterns[step->in[2] % HD_PATTERNS] =
               (uint8_t)(rows_with_all(consecutive) * CONSECUTIVE | rows_with_all(equal) * EQUAL);
}

/* If all lanes run and both rows are consecutive or equal, every address lies between the two ends
 * of its row. Then testing those four lanes is enough. */
HD_INLINE void confine_one_value(hd_machine *machine, const hd_step *step, const hd_addresses *at,
                                 uint32_t pattern, uint32_t bytes, hd_use_kind action)
{
    const hd_use use = hd_use_of(at, bytes, action, step->in[2] >> HD_LOCATION_SHIFT);
    const bool in_order = machine->mask == HD_ALL_LANES && (pattern | pattern / EQUAL) % EQUAL == 3;
    if (in_order
            ? hd_is_doubtful(machine, at, &use, 0) || hd_is_doubtful(machine, at, &use, ROW - 1) ||
                  hd_is_doubtful(machine, at, &use, ROW) ||
                  hd_is_doubtful(machine, at, &use, 2 * ROW - 1)
            : hd_any_is_doubtful(machine, at, &use))
        hd_confine_each_lane(machine, at, &use);
}

/* One weak value. `unit` is its type in memory, and `lane_type` in a slot. */
#define ACCESSES(name, form, unit, lane_type)                                                   \
    HD_VECTORIZED static void load_##name(void *out, const hd_step *step, hd_machine *machine)  \
    {                                                                                           \
        const hd_addresses at = hd_locate(machine, form, step->in[0], step->imm);               \
        const uint32_t mask = machine->mask;                                                    \
        uint32_t pattern = pattern_of(machine, step, &at, sizeof(unit));                        \
        confine_one_value(machine, step, &at, pattern, sizeof(unit), HD_READS);                 \
        for (uint32_t first = 0; first < HD_WARP_SIZE; first += ROW, pattern >>= 1) {           \
            lane_type *row = (lane_type *)out + first;                                          \
            const unit *start = (const unit *)hd_address_of(&at, first);                        \
            if (HD_UNLIKELY((mask >> first & WHOLE_ROW) != WHOLE_ROW)) {                        \
                HD_FOR_LANES (lane, mask >> first & WHOLE_ROW)                                  \
                    row[lane] = *(const unit *)hd_address_of(&at, first + lane);                \
            } else if (pattern & CONSECUTIVE) {                                                 \
                HD_EACH_IN_ROW (lane)                                                           \
                    row[lane] = start[lane];                                                    \
            } else if (pattern & EQUAL) {                                                       \
                const lane_type value = *start;                                                 \
                HD_EACH_IN_ROW (lane)                                                           \
                    row[lane] = value;                                                          \
            } else {                                                                            \
                HD_EACH_IN_ROW (lane)                                                           \
                    row[lane] = *(const unit *)hd_address_of(&at, first + lane);                \
            }                                                                                   \
        }                                                                                       \
    }                                                                                           \
    HD_VECTORIZED static void store_##name(void *out, const hd_step *step, hd_machine *machine) \
    {                                                                                           \
        (void)out;                                                                              \
        const hd_addresses at = hd_locate(machine, form, step->in[0], step->imm);               \
        const lane_type *values = hd_read(machine, step->in[1]);                                \
        const uint32_t mask = machine->mask;                                                    \
        uint32_t pattern = pattern_of(machine, step, &at, sizeof(unit));                        \
        confine_one_value(machine, step, &at, pattern, sizeof(unit), HD_WRITES);                \
        for (uint32_t first = 0; first < HD_WARP_SIZE; first += ROW, pattern >>= 1) {           \
            const lane_type *row = values + first;                                              \
            if ((mask >> first & WHOLE_ROW) == WHOLE_ROW && pattern & CONSECUTIVE) {            \
                unit *start = (unit *)hd_address_of(&at, first);                                \
                HD_EACH_IN_ROW (lane)                                                           \
                    start[lane] = (unit)row[lane];                                              \
            } else {                                                                            \
                HD_FOR_LANES (lane, mask >> first & WHOLE_ROW)                                  \
                    *(unit *)hd_address_of(&at, first + lane) = (unit)row[lane];                \
            }                                                                                   \
        }                                                                                       \
    }

/* A kernel's pointers may point at anything, and a parameter may be misaligned. */
typedef uint16_t __attribute__((aligned(1), may_alias)) memory16;
typedef uint32_t __attribute__((aligned(1), may_alias)) memory32;
typedef uint64_t __attribute__((aligned(1), may_alias)) memory64;

#define ALL_SIZES(name, form)                    \
    ACCESSES(name##8, form, uint8_t, uint32_t)   \
    ACCESSES(name##16, form, memory16, uint32_t) \
    ACCESSES(name##32, form, memory32, uint32_t) \
    ACCESSES(name##64, form, memory64, uint64_t)
ALL_SIZES(host, HD_AT_HOST)
ALL_SIZES(shared, HD_AT_SHARED)
ALL_SIZES(local, HD_AT_LOCAL)

#define LOAD_PARAMETER(name, unit, lane_type)                                            \
    HD_VECTORIZED static void name(void *out, const hd_step *step, hd_machine *machine)  \
    {                                                                                    \
        const lane_type value =                                                          \
            *(const unit *)((const char *)machine->warp->block->parameters + step->imm); \
        HD_EACH_LANE (lane)                                                              \
            ((lane_type *)out)[lane] = value;                                            \
    }
LOAD_PARAMETER(load_parameter8, uint8_t, uint32_t)
LOAD_PARAMETER(load_parameter16, memory16, uint32_t)
LOAD_PARAMETER(load_parameter32, memory32, uint32_t)
LOAD_PARAMETER(load_parameter64, memory64, uint64_t)

/* Atomic, since ordered accesses use these too. The order must be a constant. */
HD_INLINE uint64_t peek_with(int order, const char *address, uint32_t bytes)
{
    switch (bytes) {
    case 1: return __atomic_load_n((const uint8_t *)address, order);
    case 2: return __atomic_load_n((const uint16_t *)address, order);
    case 4: return __atomic_load_n((const uint32_t *)address, order);
    default: return __atomic_load_n((const uint64_t *)address, order);
    }
}

HD_INLINE void poke_with(int order, char *address, uint32_t bytes, uint64_t value)
{
    switch (bytes) {
    case 1: __atomic_store_n((uint8_t *)address, (uint8_t)value, order); break;
    case 2: __atomic_store_n((uint16_t *)address, (uint16_t)value, order); break;
    case 4: __atomic_store_n((uint32_t *)address, (uint32_t)value, order); break;
    default: __atomic_store_n((uint64_t *)address, value, order);
    }
}

HD_INLINE uint64_t peek(const char *address, uint32_t bytes)
{
    return peek_with(__ATOMIC_RELAXED, address, bytes);
}

HD_INLINE void poke(char *address, uint32_t bytes, uint64_t value)
{
    poke_with(__ATOMIC_RELAXED, address, bytes, value);
}

static void host_fence(hd_ir_order order)
{
#ifdef __SANITIZE_THREAD__
    static atomic_uint fences; /* ThreadSanitizer understands this, but no fence */
    if (order != HD_IR_RELAXED)
        atomic_fetch_add(&fences, 1);
#else
    switch (order) {
    case HD_IR_ACQUIRE: atomic_thread_fence(memory_order_acquire); break;
    case HD_IR_RELEASE: atomic_thread_fence(memory_order_release); break;
    case HD_IR_ACQ_REL: atomic_thread_fence(memory_order_acq_rel); break;
    case HD_IR_SEQ_CST: atomic_thread_fence(memory_order_seq_cst); break;
    default: break;
    }
#endif
}

/* Copies with one load and one store where there are such, which other threads see as a whole. The
 * load may acquire, or the store release. */
static void copy_whole(char *to, const char *from, uint32_t bytes, hd_ir_order order)
{
    if (bytes <= 8 && hd_is_power_of_two(bytes)) {
        if (order == HD_IR_ACQUIRE)
            poke(to, bytes, peek_with(__ATOMIC_ACQUIRE, from, bytes));
        else if (order == HD_IR_RELEASE)
            poke_with(__ATOMIC_RELEASE, to, bytes, peek(from, bytes));
        else
            poke(to, bytes, peek(from, bytes));
        return;
    }
    if (order == HD_IR_RELEASE)
        host_fence(order);
    if (bytes == 16)
        hd_copy_16_whole(to, from);
    else
        memcpy(to, from, bytes);
    if (order == HD_IR_ACQUIRE)
        host_fence(order);
}

static uint32_t bytes_of(hd_ir_type type)
{
    return hd_ir_bits(type) / 8;
}

/* Several weak values, a value at a time. */
HD_INLINE void load_column(void *out, const hd_addresses *at, uint32_t offset, uint32_t bytes,
                           uint32_t mask)
{
    HD_FOR_LANES (lane, mask)
        hd_set_lane(out, bytes == 8 ? HD_SLOT_LONGS : HD_SLOT_WORDS, lane,
                    peek(hd_address_of(at, lane) + offset, bytes));
}

static void load_vector(void *out, const hd_step *step, hd_machine *machine)
{
    const hd_operation *operation = &step->detail->operation;
    const hd_addresses at = hd_confined_addresses(machine, step);
    const uint32_t bytes = bytes_of(operation->input_type);
    for (uint32_t i = 0; i < operation->result_count; i++) {
        out = hd_write(machine, step->detail->results[i].operand);
        if (bytes == 4)
            load_column(out, &at, i * 4, 4, machine->mask);
        else
            load_column(out, &at, i * bytes, bytes, machine->mask);
    }
}

/* Four words, the usual vector, or eight, by transposing the loads of four lanes at a time. */
static void load_quads(void *out, const hd_step *step, hd_machine *machine)
{
    if (machine->mask != HD_ALL_LANES) {
        load_vector(out, step, machine);
        return;
    }
    const hd_addresses at = hd_confined_addresses(machine, step);
    for (uint32_t part = 0; part < step->detail->operation.result_count / 4; part++) {
        hd_four_floats *columns[4];
        for (uint32_t i = 0; i < 4; i++)
            columns[i] = hd_write(machine, step->detail->results[4 * part + i].operand);
        for (uint32_t quad = 0; quad < HD_WARP_SIZE / 4; quad++) {
            hd_four_floats rows[4];
            for (uint32_t i = 0; i < 4; i++)
                rows[i] = ((const hd_unaligned_floats *)hd_address_of(&at, quad * 4 + i))[part];
            hd_transpose(rows);
            for (uint32_t i = 0; i < 4; i++)
                columns[i][quad] = rows[i];
        }
    }
}

static void load_ordered(void *out, const hd_step *step, hd_machine *machine)
{
    (void)out;
    const hd_detail *detail = step->detail;
    const hd_operation *operation = &detail->operation;
    const hd_addresses at = hd_confined_addresses(machine, step);
    const uint32_t bytes = bytes_of(operation->input_type);
    const hd_ir_order order = operation->host_order;
    _Alignas(16) char copy[operation->result_count * bytes];
    HD_FOR_LANES (lane, machine->mask) {
        copy_whole(copy, hd_address_of(&at, lane), (uint32_t)sizeof copy, order);
        for (uint32_t i = 0; i < operation->result_count; i++)
            hd_set_lane(hd_write(machine, detail->results[i].operand), detail->results[i].class,
                        lane, peek(copy + i * bytes, bytes));
        if (detail->polls)
            hd_note_poll(machine, (uintptr_t)hd_address_of(&at, lane), peek(copy, bytes));
    }
}

static void store_general(void *out, const hd_step *step, hd_machine *machine)
{
    (void)out;
    const hd_operation *operation = &step->detail->operation;
    const hd_slot *values = step->detail->operands + 1;
    const hd_addresses at = hd_confined_addresses(machine, step);
    const uint32_t bytes = bytes_of(operation->input_type), count = operation->operand_count - 1;
    const hd_ir_order order = operation->host_order;
    _Alignas(16) char copy[count * bytes];
    HD_FOR_LANES (lane, machine->mask) {
        char *to = operation->order == HD_IR_WEAK ? hd_address_of(&at, lane) : copy;
        for (uint32_t i = 0; i < count; i++)
            poke(to + i * bytes, bytes,
                 hd_lane_of(hd_read(machine, values[i].operand), values[i].class, lane));
        if (to == copy)
            copy_whole(hd_address_of(&at, lane), copy, (uint32_t)sizeof copy, order);
    }
}

static void store_quads(void *out, const hd_step *step, hd_machine *machine)
{
    if (machine->mask != HD_ALL_LANES) {
        store_general(out, step, machine);
        return;
    }
    const hd_addresses at = hd_confined_addresses(machine, step);
    for (uint32_t part = 0; part < step->detail->operation.operand_count / 4; part++) {
        const hd_four_floats *columns[4];
        for (uint32_t i = 0; i < 4; i++)
            columns[i] = hd_read(machine, step->detail->operands[1 + 4 * part + i].operand);
        for (uint32_t quad = 0; quad < HD_WARP_SIZE / 4; quad++) {
            hd_four_floats rows[4] = {columns[0][quad], columns[1][quad], columns[2][quad],
                                      columns[3][quad]};
            hd_transpose(rows);
            for (uint32_t i = 0; i < 4; i++)
                ((hd_unaligned_floats *)hd_address_of(&at, quad * 4 + i))[part] = rows[i];
        }
    }
}

/* Only one host thread can reach a block's shared and local memory. */
static uint64_t apply_unshared(char *address, const hd_operation *operation, uint64_t value,
                               uint64_t expected)
{
    const uint64_t old = peek(address, bytes_of(operation->type));
    if (operation->imm == HD_IR_COMBINE_CAS)
        value = old == expected ? value : old;
    else if (operation->imm == HD_IR_COMBINE_ADD && !hd_ir_is_float(operation->type))
        value += old;
    else
        value = hd_ir_evaluate_combine(operation->imm, operation->type, old, value);
    poke(address, bytes_of(operation->type), value);
    return old;
}

static void atomic(void *out, const hd_step *step, hd_machine *machine)
{
    const hd_operation *operation = &step->detail->operation;
    const hd_addresses at = hd_confined_addresses(machine, step);
    const hd_slot_class class = hd_slot_class_of(operation->type);
    const void *comparands = hd_read(machine, step->in[1]);
    const void *values = hd_read(machine, step->in[operation->operand_count - 1]);
    HD_FOR_LANES (lane, machine->mask) {
        char *address = hd_address_of(&at, lane);
        const uint64_t value = hd_lane_of(values, class, lane);
        const uint64_t expected = hd_lane_of(comparands, class, lane);
        const uint64_t old =
            at.form == HD_AT_HOST
                ? hd_atomic_apply(address, operation->imm, operation->type, value, expected)
                : apply_unshared(address, operation, value, expected);
        hd_set_lane(out, class, lane, old);
        if (step->detail->polls)
            hd_note_poll(machine, (uintptr_t)address, old);
    }
}

static void fence(void *out, const hd_step *step, hd_machine *machine)
{
    (void)out;
    (void)machine;
    host_fence((hd_ir_order)step->imm);
}

#define SIZES(name) {name##8, name##16, name##32, name##64}
static hd_step_function *const loads[][4] = {SIZES(load_host), SIZES(load_shared),
                                             SIZES(load_local)};
static hd_step_function *const stores[][4] = {SIZES(store_host), SIZES(store_shared),
                                              SIZES(store_local)};
static hd_step_function *const parameter_loads[4] = SIZES(load_parameter);

bool hd_interp_choose_access(const hd_ir_inst *inst, hd_step *step)
{
    step->imm = inst->op == HD_IR_FENCE ? hd_ir_order_across_blocks(inst) : inst->imm;
    if (inst->op == HD_IR_FENCE || inst->op == HD_IR_ATOMIC) {
        step->run = inst->op == HD_IR_FENCE ? fence : atomic;
        return inst->op == HD_IR_FENCE;
    }
    const bool is_load = inst->op == HD_IR_LOAD;
    const uint32_t bytes = bytes_of((is_load ? inst->next : inst->operands[1])->type);
    const uint32_t count = is_load ? inst->result_count : inst->operand_count - 1;
    const int size = __builtin_ctz(bytes);
    if (inst->operand_count == 0) {
        step->run = parameter_loads[size];
        return true;
    }
    if (inst->order != HD_IR_WEAK) {
        step->run = is_load ? load_ordered : store_general;
        return false;
    }
    if (count == 1)
        step->run = (is_load ? loads : stores)[hd_form_of(inst->space)][size];
    else if (count % 4 == 0 && bytes == 4)
        step->run = is_load ? load_quads : store_quads;
    else
        step->run = is_load ? load_vector : store_general;
    return count == 1;
}
