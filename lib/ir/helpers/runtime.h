/* The modifiers and limits of the helpers in runtime.def. */
#ifndef HD_IR_HELPERS_RUNTIME_H
#define HD_IR_HELPERS_RUNTIME_H

enum { HD_IR_FAULT_WORDS = 64 }; /* the most operands of the FAULT helper */

/* The QUERY helper's modifier. */
typedef enum hd_ir_query {
    HD_IR_QUERY_SM,
    HD_IR_QUERY_SM_COUNT,
    HD_IR_QUERY_WARPS_PER_SM,
    HD_IR_QUERY_GRID_ID,
    HD_IR_QUERY_DYNAMIC_SHARED_BYTES,
    HD_IR_QUERY_ENVREG, /* plus the register's number */
    HD_IR_QUERY_COUNT = HD_IR_QUERY_ENVREG + 32
} hd_ir_query;

/* The MBARRIER helper's modifier. */
typedef enum hd_ir_mbarrier {
    HD_IR_MBARRIER_INIT,
    HD_IR_MBARRIER_INVALIDATE,
    HD_IR_MBARRIER_ARRIVE,
    HD_IR_MBARRIER_ARRIVE_DROP,
    HD_IR_MBARRIER_TEST,
    HD_IR_MBARRIER_TEST_PARITY,
    HD_IR_MBARRIER_PENDING_COUNT, /* of a state; the address is unused */
    HD_IR_MBARRIER_COUNT
} hd_ir_mbarrier;

#endif
