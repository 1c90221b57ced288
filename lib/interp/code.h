/* The decoded form of a program: an array of steps over 32-lane slots. */
#ifndef HD_INTERP_CODE_H
#define HD_INTERP_CODE_H

#include "interp/interp.h"

/* How a slot holds its lanes: as one mask, or zero-extended to 32 or to 64 bits each. */
typedef enum hd_slot_class {
    HD_SLOT_NONE,
    HD_SLOT_MASK,
    HD_SLOT_WORDS,
    HD_SLOT_LONGS
} hd_slot_class;

#define HD_SLOT_ALIGNMENT HD_CACHE_LINE_BYTES

static inline hd_slot_class hd_slot_class_of(hd_ir_type type)
{
    if (type == HD_IR_I1)
        return HD_SLOT_MASK;
    return hd_ir_bits(type) == 64 ? HD_SLOT_LONGS : HD_SLOT_WORDS;
}

static inline uint32_t hd_slot_bytes(hd_slot_class class)
{
    return class == HD_SLOT_MASK ? 4 : class == HD_SLOT_WORDS ? 128 : 256;
}

/* A slot's byte offset in the frame or, plus HD_CONSTANT, in the pool that all warps share. */
typedef uint32_t hd_operand;
#define HD_CONSTANT 1u

typedef struct hd_slot {
    hd_operand operand;
    hd_slot_class class;
} hd_slot;

typedef struct hd_step hd_step;
typedef struct hd_machine hd_machine;
typedef void hd_step_function(void *out, const hd_step *step, hd_machine *machine);

/* A step that has a function runs straight on to the next. One without is an hd_control. */
struct hd_step {
    hd_step_function *run;
    /* The result's offset, plus its class if the function overwrites idle lanes that matter. */
    uint32_t out;
    hd_operand in[3];
    union {
        uint64_t imm;
        const struct hd_detail *detail;
        const struct hd_control *control;
    };
};
#define HD_STEP_CLASS_BITS 3u

/* Unrolled code such as a[i], a[i + 1], a[i + 2] has one address with several constant offsets, so
 * all have one pattern (see access.c). The first access stores it in the machine's `patterns`, and
 * the rest reuse it. Their `in[2]` is its index there, plus HD_PATTERN_KNOWN for the rest, plus the
 * access's location shifted left by HD_LOCATION_SHIFT. */
#define HD_PATTERNS 8u
#define HD_PATTERN_KNOWN HD_PATTERNS
#define HD_LOCATION_SHIFT 4

/* What running needs of an instruction. The IR is many times larger, and is not kept. */
typedef struct hd_operation {
    uint64_t imm;
    uint32_t location, modifier, operand_count;
    uint16_t result_count, access_bytes;
    uint8_t op, type, space, order; /* as in hd_ir_inst */
    uint8_t host_order;             /* of an access */
    uint8_t input_type; /* of each value that an access moves, or else of the first operand */
} hd_operation;

/* What does not fit in a step. */
typedef struct hd_detail {
    hd_operation operation;
    const hd_slot *operands, *results;
    hd_helper_function *helper;
    bool polls;
} hd_detail;

typedef struct hd_move {
    hd_operand to, from;
    hd_slot_class class;
} hd_move;

/* Lanes that take an edge make its moves, in order, for the target's phis. */
typedef struct hd_edge {
    const hd_step *target; /* null if they would only exit */
    const hd_move *moves;
    uint32_t move_count;
} hd_edge;

typedef enum hd_control_kind {
    HD_CONTROL_JUMP,
    HD_CONTROL_BRANCH,
    /* Follows a loop's last block. Back edges lead here, so that lanes begin a round together. */
    HD_CONTROL_REPEAT,
    HD_CONTROL_CALL,
    HD_CONTROL_RETURN,
    HD_CONTROL_BARRIER,
    HD_CONTROL_MEET,
    HD_CONTROL_EXIT,
    HD_CONTROL_TRAP
} hd_control_kind;

typedef struct hd_control {
    hd_control_kind kind;
    hd_edge edges[2];
    hd_detail detail;
} hd_control;

typedef struct hd_routine {
    const hd_step *entry;
    const hd_slot *parameters; /* of class NONE if unused */
    uint32_t frame_bytes;
} hd_routine;

typedef struct hd_interp_code {
    hd_warp_code code;
    hd_arena arena;
    hd_routine *routines; /* one for each function */
    uint32_t routine_count;
    const char *constants;
    size_t frame_budget; /* how much of the fiber's stack frames may take */
} hd_interp_code;

/* Enough for the interpreter's own C frames. */
#define HD_INTERP_STACK_BYTES 16384

/* The entries of an hd_warp_code. */
void hd_interp_run_warp(hd_warp *warp);
void hd_interp_run_block(hd_warp *warp);

/* Each sets a step's function, and its `imm` if it needs one. They return false where the step
 * needs an hd_detail instead. */
bool hd_interp_choose_arithmetic(const hd_ir_inst *inst, hd_step *step);
bool hd_interp_choose_access(const hd_ir_inst *inst, hd_step *step);
void hd_interp_choose_source(const hd_ir_inst *inst, hd_step *step);

/* Runs a HELPER, or a MARK as a probe. */
hd_step_function hd_interp_call_helper;

#endif
