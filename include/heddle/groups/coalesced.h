// coalesced_group: any lanes of one warp, ranked in order.
#ifndef HEDDLE_GROUPS_COALESCED_H
#define HEDDLE_GROUPS_COALESCED_H

#include <heddle/groups/block.h>

namespace cooperative_groups
{

class coalesced_group : public thread_group
{
  public:
    __HEDDLE_INTRINSIC unsigned num_threads() const { return __size; }
    __HEDDLE_INTRINSIC unsigned size() const { return __size; }
    __HEDDLE_INTRINSIC unsigned thread_rank() const { return __details::__rank_among(__mask); }
    __HEDDLE_INTRINSIC unsigned meta_group_rank() const { return __meta_rank; }
    __HEDDLE_INTRINSIC unsigned meta_group_size() const { return __meta_size; }
    __HEDDLE_INTRINSIC void sync() const { __syncwarp(__mask); }

    // A thread that names a rank outside the group keeps its own value.
    template <class _Type> __HEDDLE_INTRINSIC _Type shfl(_Type __value, unsigned __rank) const
    {
        int __source = __rank < __size ? __fns(__mask, 0, __rank + 1) : __details::__lane();
        return __details::__by_words(
            __value, [&](unsigned __word) { return __shfl_sync(__mask, __word, __source); });
    }

    template <class _Type> __HEDDLE_INTRINSIC _Type shfl_up(_Type __value, unsigned __delta) const
    {
        return shfl(__value, thread_rank() - __delta);
    }

    template <class _Type> __HEDDLE_INTRINSIC _Type shfl_down(_Type __value, unsigned __delta) const
    {
        return shfl(__value, thread_rank() + __delta);
    }

    __HEDDLE_INTRINSIC int any(int __predicate) const { return __any_sync(__mask, __predicate); }
    __HEDDLE_INTRINSIC int all(int __predicate) const { return __all_sync(__mask, __predicate); }

    __HEDDLE_INTRINSIC unsigned ballot(int __predicate) const
    {
        return __by_rank(__ballot_sync(__mask, __predicate));
    }

    template <class _Type> __HEDDLE_INTRINSIC unsigned match_any(_Type __value) const
    {
        return __by_rank(__match_any_sync(__mask, __value));
    }

    template <class _Type> __HEDDLE_INTRINSIC unsigned match_all(_Type __value, int &__same) const
    {
        return __by_rank(__match_all_sync(__mask, __value, &__same));
    }

  private:
    friend struct __details::__access;

    __HEDDLE_INTRINSIC explicit coalesced_group(unsigned __members)
        : thread_group(__lanes, __popc(__members))
    {
        __mask = __members;
        __scattered = true;
    }

    // Turns a set of lanes into a set of ranks.
    __HEDDLE_INTRINSIC unsigned __by_rank(unsigned __chosen) const
    {
        if (__mask == __details::__all_lanes)
            return __chosen;
        unsigned __ranks = 0;
        for (unsigned __left = __mask, __bit = 1; __left; __left &= __left - 1, __bit <<= 1)
            __ranks |= __chosen & __left & -__left ? __bit : 0;
        return __ranks;
    }
};

} // namespace cooperative_groups

#endif
