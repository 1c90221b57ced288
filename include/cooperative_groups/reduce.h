// Reductions over a tile or a coalesced_group. Every thread gets the result.
#ifndef _COOPERATIVE_GROUPS_REDUCE_H
#define _COOPERATIVE_GROUPS_REDUCE_H
#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

#include <heddle/groups/operations.h>

namespace cooperative_groups
{
namespace __details
{

template <class _Type, class _Operation>
__HEDDLE_INTRINSIC _Type __reduce(const coalesced_group &__group, _Type __value,
                                  _Operation &__operation)
{
    return __group.shfl(__scan_lanes(__group, __value, __operation), __group.size() - 1);
}

template <unsigned _Size, class _Type, class _Operation>
__HEDDLE_INTRINSIC _Type __reduce(const __narrow_tile<_Size> &__tile, _Type __value,
                                  _Operation &__operation)
{
#pragma unroll
    for (unsigned __distance = _Size / 2; __distance; __distance /= 2) {
        _Type __other = __tile.shfl_xor(__value, __distance);
        __value = __operation(__value, __other);
    }
    return __value;
}

template <unsigned _Size, class _Type, class _Operation>
__HEDDLE_INTRINSIC _Type __reduce(const __wide_tile<_Size> &__tile, _Type __value,
                                  _Operation &__operation)
{
    return __tile.__fold(__reduce(__this_warp(), __value, __operation), __operation);
}

} // namespace __details

template <class _Group, class _Type, class _Operation>
__HEDDLE_INTRINSIC __details::__result_t<_Operation, _Type>
reduce(const _Group &__group, _Type __value, _Operation &&__operation)
{
    return __details::__reduce(__group, (__details::__result_t<_Operation, _Type>)__value,
                               __operation);
}

// In these, one thread delivers the result, which the others see once the group has synchronized.
template <class _Group, class _Target, class _Type, class _Operation>
__HEDDLE_INTRINSIC void reduce_update_async(const _Group &__group, _Target &&__atomic,
                                            _Type __value, _Operation &&__operation)
{
    auto __total = cooperative_groups::reduce(__group, __value, __operation);
    if (__group.thread_rank() == 0)
        __details::__update(__atomic, __total, __operation);
}

template <class _Group, class _Target, class _Type, class _Operation>
__HEDDLE_INTRINSIC auto reduce_store_async(const _Group &__group, _Target &&__atomic, _Type __value,
                                           _Operation &&__operation)
    -> decltype(__atomic.store(__value))
{
    auto __total = cooperative_groups::reduce(__group, __value, __operation);
    if (__group.thread_rank() == 0)
        __atomic.store(__total);
}

template <class _Group, class _Result, class _Type, class _Operation>
__HEDDLE_INTRINSIC void reduce_store_async(const _Group &__group, _Result *__result, _Type __value,
                                           _Operation &&__operation)
{
    auto __total = cooperative_groups::reduce(__group, __value, __operation);
    if (__group.thread_rank() == 0)
        *__result = __total;
}

} // namespace cooperative_groups

#endif
#endif
