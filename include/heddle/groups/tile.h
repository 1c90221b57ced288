// thread_block_tile: a run of consecutive threads, within one warp or across several.
#ifndef HEDDLE_GROUPS_TILE_H
#define HEDDLE_GROUPS_TILE_H

#include <heddle/groups/block.h>

namespace cooperative_groups
{
namespace __details
{

template <unsigned _Size> class __narrow_tile : public thread_group
{
  public:
    __HEDDLE_INTRINSIC void sync() const { __syncwarp(__members()); }

#define __HEDDLE_SHUFFLE(name, selector)                                                         \
    template <class _Type> __HEDDLE_INTRINSIC _Type name(_Type __value, selector __source) const \
    {                                                                                            \
        return __by_words(__value, [&](unsigned __word) {                                        \
            return __##name##_sync(__members(), __word, __source, _Size);                        \
        });                                                                                      \
    }
    __HEDDLE_SHUFFLE(shfl, int)
    __HEDDLE_SHUFFLE(shfl_up, unsigned)
    __HEDDLE_SHUFFLE(shfl_down, unsigned)
    __HEDDLE_SHUFFLE(shfl_xor, unsigned)
#undef __HEDDLE_SHUFFLE

    __HEDDLE_INTRINSIC int any(int __predicate) const
    {
        return __any_sync(__members(), __predicate);
    }
    __HEDDLE_INTRINSIC int all(int __predicate) const
    {
        return __all_sync(__members(), __predicate);
    }

    __HEDDLE_INTRINSIC unsigned ballot(int __predicate) const
    {
        return __by_rank(__ballot_sync(__members(), __predicate));
    }

    template <class _Type> __HEDDLE_INTRINSIC unsigned match_any(_Type __value) const
    {
        return __by_rank(__match_any_sync(__members(), __value));
    }

    template <class _Type> __HEDDLE_INTRINSIC unsigned match_all(_Type __value, int &__same) const
    {
        return __by_rank(__match_all_sync(__members(), __value, &__same));
    }

  protected:
    __HEDDLE_INTRINSIC __narrow_tile() : thread_group(__lanes, _Size) { __mask = __members(); }

  private:
    static __HEDDLE_INTRINSIC unsigned __first_lane() { return __lane() & -_Size; }
    static __HEDDLE_INTRINSIC unsigned __members()
    {
        return __all_lanes >> (32 - _Size) << __first_lane();
    }
    static __HEDDLE_INTRINSIC unsigned __by_rank(unsigned __chosen)
    {
        return (__chosen & __members()) >> __first_lane();
    }
};

template <unsigned _Size> class __wide_tile : public thread_group
{
  public:
    __HEDDLE_INTRINSIC void sync() const { __sync_warps(__slots, _Size / 32); }

    // A warp's slot holds one value, so there is a round for each lane that some thread asks for.
    // CUDA allows only one, since it requires all threads to name the same rank.
    template <class _Type> __HEDDLE_INTRINSIC _Type shfl(_Type __value, unsigned __rank) const
    {
        unsigned __asked = 1u << __rank % 32;
        for (unsigned __distance = 16; __distance; __distance /= 2)
            __asked |= __shfl_xor_sync(__all_lanes, __asked, __distance);
        __asked = __fold(__asked, [](unsigned __a, unsigned __b) { return __a | __b; });
        _Type __result = __value;
        for (; __asked; __asked &= __asked - 1) {
            unsigned __source = __ffs(__asked) - 1;
            __publish(__value, __source);
            if (__rank % 32 == __source)
                __result = __published(__value, __rank % _Size / 32);
            sync();
        }
        return __result;
    }

    template <class _Type> __HEDDLE_INTRINSIC _Type shfl_up(_Type __value, unsigned __delta) const
    {
        return __shuffle_within(__value, __rank() - __delta);
    }

    template <class _Type> __HEDDLE_INTRINSIC _Type shfl_down(_Type __value, unsigned __delta) const
    {
        return __shuffle_within(__value, __rank() + __delta);
    }

    template <class _Type> __HEDDLE_INTRINSIC _Type shfl_xor(_Type __value, unsigned __bits) const
    {
        return __shuffle_within(__value, __rank() ^ __bits);
    }

    __HEDDLE_INTRINSIC int any(int __predicate) const
    {
        return __fold(__any_sync(__all_lanes, __predicate),
                      [](int __a, int __b) { return __a | __b; });
    }

    __HEDDLE_INTRINSIC int all(int __predicate) const { return !any(!__predicate); }

    // Combines in order the values of the last lanes of the tile's first `__count` warps. With a
    // count of 0 the result is meaningless.
    template <class _Type, class _Operation>
    __HEDDLE_INTRINSIC _Type __fold(_Type __value, _Operation &&__operation,
                                    unsigned __count = _Size / 32) const
    {
        __publish(__value, 31);
        _Type __result = __published(__value, 0);
#pragma nounroll
        for (unsigned __warp = 1; __warp < __count; __warp++)
            __result = __operation(__result, __published(__value, __warp));
        sync();
        return __result;
    }

  protected:
    __HEDDLE_INTRINSIC __wide_tile() : thread_group(__warps, _Size) {}

  private:
    static __HEDDLE_INTRINSIC unsigned __rank() { return __rank_in_block() % _Size; }

    template <class _Type>
    __HEDDLE_INTRINSIC _Type __shuffle_within(_Type __value, unsigned __source) const
    {
        return shfl(__value, __source < _Size ? __source : __rank());
    }

    template <class _Type> __HEDDLE_INTRINSIC void __publish(_Type __value, unsigned __source) const
    {
        static_assert(sizeof(_Type) <= 8, "a tile above 32 threads exchanges at most 8 bytes");
        unsigned long long __bits = 0;
        __builtin_memcpy(&__bits, __builtin_addressof(__value), sizeof(_Type));
        if (__lane() == __source)
            __slots[__rank_in_block() / 32].__value = __bits;
        sync();
    }

    // `__value` is only storage, since the type may have no default constructor.
    template <class _Type>
    __HEDDLE_INTRINSIC _Type __published(_Type __value, unsigned __warp) const
    {
        unsigned long long __bits = __slots[(__rank_in_block() - __rank()) / 32 + __warp].__value;
        __builtin_memcpy((void *)__builtin_addressof(__value), &__bits, sizeof(_Type));
        return __value;
    }
};

} // namespace __details

template <unsigned Size, class ParentT = void> class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void>
    : public __heddle::__choose<(Size <= 32), __details::__narrow_tile<Size>,
                                __details::__wide_tile<Size>>::type
{
    static_assert(Size >= 1 && Size <= 2048 && (Size & (Size - 1)) == 0,
                  "a tile's size must be a power of two from 1 to 2048");

  public:
    static __host__ __device__ constexpr unsigned num_threads() { return Size; }
    static __host__ __device__ constexpr unsigned size() { return Size; }
    static __HEDDLE_INTRINSIC unsigned thread_rank() { return __details::__rank_in_block() % Size; }
    __HEDDLE_INTRINSIC unsigned meta_group_rank() const { return this->__meta_rank; }
    __HEDDLE_INTRINSIC unsigned meta_group_size() const { return this->__meta_size; }

  protected:
    friend struct __details::__access;
    __HEDDLE_INTRINSIC thread_block_tile() {}
};

template <unsigned Size, class ParentT> class thread_block_tile : public thread_block_tile<Size>
{
    friend struct __details::__access;
    __HEDDLE_INTRINSIC thread_block_tile() {}
};

} // namespace cooperative_groups

#endif
