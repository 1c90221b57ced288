// Scans over a tile or a coalesced_group, in the order of its ranks.
#ifndef _COOPERATIVE_GROUPS_SCAN_H
#define _COOPERATIVE_GROUPS_SCAN_H
#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

#include <heddle/groups/operations.h>

namespace cooperative_groups
{
namespace __details
{

template <class _Type> struct __prefixes {
    _Type __inclusive, __exclusive; // the exclusive prefix of rank 0 is _Type{}
};

template <class _Group, class _Type, class _Operation>
__HEDDLE_INTRINSIC __prefixes<_Type> __scan(const _Group &__group, _Type __value,
                                            _Operation &__operation, const thread_group *)
{
    __value = __scan_lanes(__group, __value, __operation);
    _Type __previous = __group.shfl_up(__value, 1);
    return {__value, __group.thread_rank() ? __previous : _Type{}};
}

template <class _Group, class _Type, class _Operation, unsigned _Size>
__HEDDLE_INTRINSIC __prefixes<_Type> __scan(const _Group &__tile, _Type __value,
                                            _Operation &__operation, const __wide_tile<_Size> *)
{
    thread_block_tile<32> __warp = __this_warp();
    __prefixes<_Type> __own = __scan(__warp, __value, __operation, &__warp);
    unsigned __earlier_warps = __tile.thread_rank() / 32;
    _Type __base = __tile.__fold(__own.__inclusive, __operation, __earlier_warps);
    if (__earlier_warps == 0)
        return __own;
    return {__operation(__base, __own.__inclusive),
            __lane() ? __operation(__base, __own.__exclusive) : __base};
}

// A scan that starts from an atomic's value, and adds the group's total to it.
template <class _Group, class _Target, class _Type, class _Operation>
__HEDDLE_INTRINSIC __prefixes<_Type> __scan_update(const _Group &__group, _Target &__atomic,
                                                   _Type __value, _Operation &__operation)
{
    __prefixes<_Type> __own = __scan(__group, __value, __operation, &__group);
    _Type __base = __value;
    if (__group.thread_rank() == __group.size() - 1)
        __base = __update(__atomic, __own.__inclusive, __operation);
    __base = __group.shfl(__base, __group.size() - 1);
    return {__operation(__base, __own.__inclusive),
            __group.thread_rank() ? __operation(__base, __own.__exclusive) : __base};
}

} // namespace __details

#define __HEDDLE_SCANS(kind)                                                                 \
    template <class _Group, class _Type, class _Operation = plus<_Type>,                     \
              class _Result = __details::__result_t<_Operation, _Type>>                      \
    __HEDDLE_INTRINSIC _Result kind##_scan(const _Group &__group, _Type __value,             \
                                           _Operation __operation = _Operation())            \
    {                                                                                        \
        return __details::__scan(__group, (_Result)__value, __operation, &__group).__##kind; \
    }                                                                                        \
    template <class _Group, class _Target, class _Type, class _Operation = plus<_Type>,      \
              class _Result = __details::__result_t<_Operation, _Type>>                      \
    __HEDDLE_INTRINSIC _Result kind##_scan_update(const _Group &__group, _Target &&__atomic, \
                                                  _Type __value,                             \
                                                  _Operation __operation = _Operation())     \
    {                                                                                        \
        return __details::__scan_update(__group, __atomic, (_Result)__value, __operation)    \
            .__##kind;                                                                       \
    }
__HEDDLE_SCANS(inclusive)
__HEDDLE_SCANS(exclusive)
#undef __HEDDLE_SCANS

} // namespace cooperative_groups

#endif
#endif
