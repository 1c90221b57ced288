#include "device/helper.h"

hd_helper_function *const hd_helper_table[HD_HELPER_COUNT] = {
#define HD_IR_HELPER(name, function, ...) [HD_HELPER_##name] = hd_helper_##function,
#include "ir/helpers.def"
#undef HD_IR_HELPER
};
