/* Shared by the ways to load and store a varying value. None touches an idle lane's address. */
#ifndef HD_JIT_EMIT_ACCESS_H
#define HD_JIT_EMIT_ACCESS_H

#include "drivers/cpu/compiler/emit/emit.h"

/* The most values that one instruction moves. */
#define HD_WIDEST_ACCESS 16
/* Lanes are never covered by spans of fewer than this. */
#define HD_SMALLEST_SPAN_GROUP 4

typedef struct hd_vector_access {
    const hd_ir_inst *inst;
    hd_ir_type type;
    uint32_t size, count; /* bytes in a value; values for each lane */
    bool stores;
    /* The vectors to store, or slots for the vectors that are loaded. */
    hd_ref values[HD_WIDEST_ACCESS];
} hd_vector_access;

/* Lanes whose addresses lie close together, in a known pattern, are moved as *spans*: for each
 * group of lanes, one wide access and a shuffle. */
typedef struct hd_spans {
    uint32_t group;
    int64_t offsets[HD_WARP_SIZE];                          /* from the group's first lane */
    hd_ref pointers[HD_WARP_SIZE / HD_SMALLEST_SPAN_GROUP]; /* of each group's first lane */
    bool readable; /* all of it may be read and written back, whatever the mask */
} hd_spans;

/* Whether a group with these offsets, which may be null, needs no mask once it has an active lane.
 */
bool hd_is_within_margins(const hd_emitter *e, const hd_vector_access *access,
                          const int64_t *offsets);
/* Whether the idle lanes' addresses may be read too. */
bool hd_is_all_readable(const hd_emitter *e, const hd_vector_access *access,
                        const hd_shape *address);
/* Picks the cheapest grouping for a regular address, or returns false if the lanes are too far
 * apart. Leaves the pointers to the caller. */
bool hd_plan_spans(const hd_emitter *e, const hd_vector_access *access, const hd_shape *address,
                   hd_spans *spans);
bool hd_spans_are_possible(const hd_emitter *e, const hd_vector_access *access,
                           const hd_spans *spans);
/* Whether the processor can move the spans under the current mask. */
bool hd_spans_take_mask(const hd_emitter *e, const hd_vector_access *access, const hd_spans *spans);
void hd_prefetch_beyond(hd_emitter *e, const hd_vector_access *access, hd_ref pointer,
                        uint32_t bytes);
/* With `full`, all lanes are known to be active. */
void hd_emit_spans(hd_emitter *e, const hd_vector_access *access, const hd_spans *spans, bool full);

/* memory.c */
LLVMTypeRef hd_lane_type(const hd_vector_access *access);
hd_ref hd_in_one_piece(const hd_vector_access *access, hd_ref instruction);
/* Moves the spans if `fit` holds, which may be null for always. If there is an other case, that is
 * left open in `otherwise`, and the result is true. */
bool hd_try_spans(hd_emitter *e, const hd_vector_access *access, const hd_spans *spans, hd_ref fit,
                  hd_odds odds, hd_conditional *otherwise);

/* scattered.c */
void hd_move_by_lane(hd_emitter *e, const hd_vector_access *access, const hd_addresses *addresses);
void hd_move_scattered(hd_emitter *e, const hd_vector_access *access,
                       const hd_addresses *addresses);
void hd_move_varying(hd_emitter *e, const hd_vector_access *access);

#endif
