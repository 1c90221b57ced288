// The operations of reduce and the scans, and what those have in common.
#ifndef HEDDLE_GROUPS_OPERATIONS_H
#define HEDDLE_GROUPS_OPERATIONS_H

#include <cooperative_groups.h>

namespace cooperative_groups
{

#define __HEDDLE_OPERATION(name, result)                                \
    template <class _Type> struct name {                                \
        __HEDDLE_INTRINSIC _Type operator()(_Type __a, _Type __b) const \
        {                                                               \
            return result;                                              \
        }                                                               \
    };
__HEDDLE_OPERATION(plus, __a + __b)
__HEDDLE_OPERATION(less, __b < __a ? __b : __a)
__HEDDLE_OPERATION(greater, __a < __b ? __b : __a)
__HEDDLE_OPERATION(bit_and, (__a & __b))
__HEDDLE_OPERATION(bit_or, __a | __b)
__HEDDLE_OPERATION(bit_xor, __a ^ __b)
#undef __HEDDLE_OPERATION

namespace __details
{

template <class _Type> __host__ __device__ _Type &__any_value();

template <class _Operation, class _Type>
using __result_t =
    __value_t<decltype(__any_value<_Operation>()(__any_value<_Type>(), __any_value<_Type>()))>;

__HEDDLE_INTRINSIC thread_block_tile<32> __this_warp()
{
    return __access::__tile<thread_block_tile<32>>(this_thread_block());
}

template <class _Group, class _Type, class _Operation>
__HEDDLE_INTRINSIC _Type __scan_lanes(const _Group &__group, _Type __value, _Operation &__operation)
{
    for (unsigned __distance = 1; __distance < __group.size(); __distance *= 2) {
        _Type __earlier = __group.shfl_up(__value, __distance);
        if (__group.thread_rank() >= __distance)
            __value = __operation(__earlier, __value);
    }
    return __value;
}

// Combines a cuda::atomic or cuda::atomic_ref with `__value`, and returns what it held.
template <class _Target, class _Type, class _Operation>
__HEDDLE_INTRINSIC _Type __update(_Target &__atomic, _Type __value, _Operation &__operation)
{
    _Type __old = __atomic.load();
    while (!__atomic.compare_exchange_weak(__old, __operation(__old, __value))) {
    }
    return __old;
}

} // namespace __details
} // namespace cooperative_groups

#endif
