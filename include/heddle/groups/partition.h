// The functions that make groups, and the rules that they enforce.
#ifndef HEDDLE_GROUPS_PARTITION_H
#define HEDDLE_GROUPS_PARTITION_H

#include <heddle/groups/coalesced.h>
#include <heddle/groups/tile.h>

namespace cooperative_groups
{
namespace __details
{

// From sm_80 on, a block has shared memory set aside that can serve as the tiles' scratch.
__HEDDLE_INTRINSIC __warp_slot *__reserved_slots()
{
#if __CUDA_ARCH__ >= 800 && !defined(__HEDDLE_ASCEND__)
    unsigned __offset;
    asm("mov.u32 %0, %%reserved_smem_offset_begin;" : "=r"(__offset));
    return (__warp_slot *)__cvta_shared_to_generic(__offset);
#else
    __require(false,
              "before sm_80 and on ascend, a tile above 32 threads needs a block_tile_memory "
              "passed to this_thread_block",
              "tiled_partition");
    return nullptr;
#endif
}

// A GPU does not check this, and some programs get by with a short last tile within one warp.
__HEDDLE_INTRINSIC void __require_multiple(unsigned __parent_size, unsigned __size)
{
#ifdef HEDDLE_ALLOW_SHORT_TILES
    if (__size <= 32)
        return;
#endif
    __require(__parent_size % __size == 0,
              "the parent group's size must be a multiple of the tile's (up to 32 threads, "
              "-DHEDDLE_ALLOW_SHORT_TILES waives this)",
              "tiled_partition");
}

struct __access {
    static __HEDDLE_INTRINSIC unsigned __mask_of(const thread_group &__group)
    {
        return __group.__mask;
    }

    static __HEDDLE_INTRINSIC thread_block __block(__warp_slot *__slots)
    {
        thread_block __group;
        __group.__slots = __slots;
        return __group;
    }

    static __HEDDLE_INTRINSIC coalesced_group __subset(unsigned __lanes, unsigned __rank,
                                                       unsigned __count)
    {
        coalesced_group __group(__lanes);
        __group.__meta_rank = __rank;
        __group.__meta_size = __count;
        return __group;
    }

    template <class _Tile, class _Parent>
    static __HEDDLE_INTRINSIC _Tile __tile(const _Parent &__parent)
    {
        _Tile __made;
        thread_group &__group = __made;
        __group.__meta_rank = __parent.thread_rank() / _Tile::size();
        __group.__meta_size = (__parent.size() + _Tile::size() - 1) / _Tile::size();
        __group.__slots = static_cast<const thread_group &>(__parent).__slots;
        if (_Tile::size() > 32 && !__group.__slots)
            __reset_slots(__group.__slots = __reserved_slots());
        return __made;
    }

    static __HEDDLE_INTRINSIC coalesced_group __tile(const thread_group &__parent, unsigned __size)
    {
        __require(__size >= 1 && __size <= 32 && (__size & (__size - 1)) == 0,
                  "a tile's size, when given at run time, must be a power of two from 1 to 32",
                  "tiled_partition");
        __require(__parent.__kind < thread_group::__cluster,
                  "a cluster or a grid cannot be tiled; tile a block", "tiled_partition");
        unsigned __index = __parent.thread_rank() / __size, __lanes;
        if (__parent.__scattered) {
            // Which lanes are together is partly chance, so the last tile may be short.
            unsigned __first = __index * __size, __last = min(__first + __size, __parent.__size);
            __lanes = __parent.__mask & __all_lanes << __fns(__parent.__mask, 0, __first + 1) &
                      __all_lanes >> (31 - __fns(__parent.__mask, 0, __last));
        } else {
            __require_multiple(__parent.__size, __size);
            __lanes = __all_lanes >> (32 - __size) << (__lane() & -__size);
        }
        coalesced_group __group =
            __subset(__lanes, __index, (__parent.__size + __size - 1) / __size);
        __group.__scattered = __parent.__scattered;
        return __group;
    }
};

// The size of a group that can be tiled: 0 for a block, whose size is known only at run time.
template <class _Parent> struct __parent_size {
    static_assert(sizeof(_Parent) == 0,
                  "tiled_partition<Size> takes a thread_block or a thread_block_tile; for another "
                  "group, pass the size as an argument");
    static constexpr unsigned value = 0;
};
template <> struct __parent_size<thread_block> : __heddle::__constant<unsigned, 0> {
};
template <unsigned _Size, class _Parent>
struct __parent_size<thread_block_tile<_Size, _Parent>> : __heddle::__constant<unsigned, _Size> {
};

} // namespace __details

__HEDDLE_INTRINSIC thread_block this_thread_block()
{
    return __details::__access::__block(nullptr);
}

// Every thread of the block must call this form.
template <unsigned MaxBlockSize>
__HEDDLE_INTRINSIC thread_block this_thread_block(block_tile_memory<MaxBlockSize> &__scratch)
{
    using namespace __details;
    __require(!__isLocal(&__scratch),
              "a block_tile_memory must be in shared or global memory, not on the stack",
              "this_thread_block");
    __require(__block_size() <= MaxBlockSize,
              "the block must have no more threads than its block_tile_memory allows",
              "this_thread_block");
    __reset_slots(__scratch.__slots);
    return __access::__block(__scratch.__slots);
}

__HEDDLE_INTRINSIC coalesced_group coalesced_threads()
{
    return __details::__access::__subset(__activemask(), 0, 1);
}

template <unsigned Size, class ParentT>
__HEDDLE_INTRINSIC thread_block_tile<Size, ParentT> tiled_partition(const ParentT &__parent)
{
    using namespace __details;
    static_assert(__parent_size<ParentT>::value == 0 || __parent_size<ParentT>::value > Size,
                  "a parent tile must be larger than the tiles made from it");
    __require_multiple(__parent.size(), Size);
    return __access::__tile<thread_block_tile<Size, ParentT>>(__parent);
}

__HEDDLE_INTRINSIC thread_group tiled_partition(const thread_group &__parent, unsigned __size)
{
    return __details::__access::__tile(__parent, __size);
}

__HEDDLE_INTRINSIC thread_group tiled_partition(const thread_block &__parent, unsigned __size)
{
    return __details::__access::__tile(__parent, __size);
}

__HEDDLE_INTRINSIC coalesced_group tiled_partition(const coalesced_group &__parent, unsigned __size)
{
    return __details::__access::__tile(__parent, __size);
}

__HEDDLE_INTRINSIC thread_block_tile<1> this_thread()
{
    return tiled_partition<1>(this_thread_block());
}

__HEDDLE_INTRINSIC coalesced_group binary_partition(const coalesced_group &__parent, bool __side)
{
    unsigned __lanes = __details::__access::__mask_of(__parent);
    unsigned __true_lanes = __ballot_sync(__lanes, __side) & __lanes;
    return __details::__access::__subset(__side ? __true_lanes : __lanes & ~__true_lanes, __side,
                                         2);
}

// The parts are ranked by their first lanes.
template <class _Label>
__HEDDLE_INTRINSIC coalesced_group labeled_partition(const coalesced_group &__parent,
                                                     _Label __label)
{
    using namespace __details;
    unsigned __lanes = __access::__mask_of(__parent);
    unsigned __peers = __match_any_sync(__lanes, (unsigned long long)__label);
    unsigned __leader = __peers & -__peers;
    unsigned __leaders = __ballot_sync(__lanes, __leader == 1u << __lane()) & __lanes;
    return __access::__subset(__peers, __popc(__leaders & (__leader - 1)), __popc(__leaders));
}

namespace __details
{
template <unsigned _Size>
__HEDDLE_INTRINSIC coalesced_group __as_coalesced(const thread_block_tile<_Size> &__tile)
{
    static_assert(_Size <= 32, "only a tile within one warp can be partitioned by value");
    return __access::__subset(__access::__mask_of(__tile), 0, 1);
}
} // namespace __details

template <unsigned Size>
__HEDDLE_INTRINSIC coalesced_group binary_partition(const thread_block_tile<Size> &__parent,
                                                    bool __side)
{
    return binary_partition(__details::__as_coalesced(__parent), __side);
}

template <unsigned Size, class _Label>
__HEDDLE_INTRINSIC coalesced_group labeled_partition(const thread_block_tile<Size> &__parent,
                                                     _Label __label)
{
    return labeled_partition(__details::__as_coalesced(__parent), __label);
}

// CUDA 11's names for wide tiles.
namespace experimental
{
template <unsigned CommunicationSize = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
} // namespace experimental

} // namespace cooperative_groups

#endif
