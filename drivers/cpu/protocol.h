/* What the back end, the compiler process and compiled kernels agree on. All three come from one
 * build, and the code cache is keyed on that build, so none of this needs to stay stable. */
#ifndef HD_CPU_PROTOCOL_H
#define HD_CPU_PROTOCOL_H

#include "device/helper.h"

/* In all but a wide grid, blockIdx.x * blockDim.x is at most this. */
#define HD_JIT_WIDE_GRID (UINT32_C(1) << 30)

/* What a kernel is compiled for. */
typedef struct hd_jit_shape {
    uint32_t block[3];
    uint32_t local_bytes; /* for each thread */
    uint32_t wide_grid;
} hd_jit_shape;

/* Followed on the socket by `length` bytes of IR text, in variable form. */
typedef struct hd_jit_request {
    hd_jit_shape shape;
    char target[28]; /* an LLVM processor name, or empty for the host's */
    uint64_t length;
} hd_jit_request;

/* Followed by `length` bytes: a shared object, or if that failed, the reason. */
typedef struct hd_jit_reply {
    uint32_t succeeded;
    uint32_t whole_block;
    uint64_t frame_bytes; /* the stack frames of all its functions together */
    uint64_t call_bytes;  /* the largest frame of a function that is called */
    uint64_t length;
} hd_jit_reply;

/* The shared object exports two arrays. One has its entries: the vector code, then null or code
 * that runs a thread at a time. The other is for the loader to fill with the functions below. */
#define HD_JIT_ENTRY_SYMBOL "hd_compiled_entries"
#define HD_JIT_ENTRY_COUNT 2
#define HD_JIT_TABLE_SYMBOL "hd_compiled_table"

/* X(NAME, function, result, parameters...): what compiled code calls besides the helpers. The
 * loader checks each row against the C prototype, and the compiler derives LLVM's declaration from
 * it. */
#define HD_JIT_RUNTIME(X)                                                                         \
    X(TRAP, hd_thread_trap, void, hd_warp *, uint32_t, uint32_t, heddle_status)                   \
    X(GUARD, hd_cpu_guard, void, const hd_jit_guard_call *)                                       \
    X(ABANDON, hd_warp_abandon, void, hd_warp *)                                                  \
    X(YIELD, hd_warp_yield, void, hd_warp *)                                                      \
    X(BARRIER, hd_warp_barrier, uint32_t, hd_warp *, uint32_t, uint32_t, uint32_t, hd_ir_barrier, \
      uint32_t)                                                                                   \
    X(MEET, hd_warp_meet, void, hd_warp *, uint32_t, hd_exchange *)                               \
    X(POLL, hd_warp_poll, void, hd_warp *, uint32_t, uint32_t, bool)                              \
    X(EXCHANGE, hd_exchange_evaluate, void, hd_exchange *, uint32_t)                              \
    X(WHOLE_WARP, hd_cpu_call_as_whole_warp, void, hd_warp *, const hd_helper_call *,             \
      hd_ir_helper)                                                                               \
    X(ATOMIC, hd_cpu_atomic, void, hd_jit_atomic *, uint32_t, hd_ir_combine, hd_ir_type)

typedef enum hd_jit_runtime {
#define X(name, ...) HD_JIT_##name,
    HD_JIT_RUNTIME(X)
#undef X
        HD_JIT_FIRST_HELPER /* hd_helper_table follows */
} hd_jit_runtime;

#define HD_JIT_TABLE_SIZE (HD_JIT_FIRST_HELPER + HD_HELPER_COUNT)

typedef struct hd_jit_atomic {
    hd_lanes addresses, values, expected;
    hd_lanes old;
} hd_jit_atomic;

/* One of the accesses that a guard stands for, at a constant offset from the guard's address. */
typedef struct hd_jit_guard_member {
    int64_t offset;
    hd_use use;
} hd_jit_guard_member;

/* What is constant about a guard. With a `group`, the address is regular, as in shape.h; otherwise
 * it is an origin plus `scale` times each lane's signed index.
 *
 * A guard that runs often may have a fitted window, which allows for its offsets already. That
 * holds the regular bases that pass. If the address is `scale` times an index plus an origin that
 * is fixed for the launch, it also holds the indices that pass. A regular address's start at 0. */
typedef struct hd_jit_guard_site {
    const int64_t *offsets, *wraps; /* may be null */
    uint64_t scale;
    int64_t least, most; /* of the members' offsets, plus those of a regular address's lanes */
    uint8_t group, wide_indices;
    uint8_t fitted;         /* the number of its fitted window plus 1, or 0 */
    uint8_t writes, window; /* which of the block's windows it is tested against */
    uint32_t member_count;
    hd_jit_guard_member members[];
} hd_jit_guard_site;

#define HD_JIT_MOST_REGULAR_INDEX (1 << 30)

/* For a guard whose quick test has failed. */
typedef struct hd_jit_guard_call {
    hd_warp *warp;
    const hd_jit_guard_site *site;
    uint32_t mask, wrapped;
    uint32_t first_thread; /* that of lane 0 */
    uint64_t origin, bases[4];
    union {
        int32_t words[HD_WARP_SIZE];
        hd_lanes longs;
    };
} hd_jit_guard_call;

void hd_cpu_guard(const hd_jit_guard_call *call);
void hd_cpu_atomic(hd_jit_atomic *atomic, uint32_t mask, hd_ir_combine kind, hd_ir_type type);
void hd_cpu_call_as_whole_warp(hd_warp *warp, const hd_helper_call *call, hd_ir_helper helper);

/* The compiler's end of the socket. These return false once the other end has gone. */
bool hd_jit_send(int socket, const void *bytes, size_t length);
bool hd_jit_receive(int socket, void *bytes, size_t length);

#endif
