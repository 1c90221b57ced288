/* The _ptsz and _ptds entry points. */
#include "cuda/entry.h"

#define HD_PER_THREAD(symbol, suffix, parameters, arguments)   \
    CUresult hd_ordinary_##symbol parameters __asm__(#symbol); \
    CUresult symbol##_##suffix parameters;                     \
    CUresult symbol##_##suffix parameters                      \
    {                                                          \
        bool before = hd_stream_default_per_thread(true);      \
        CUresult result = hd_ordinary_##symbol arguments;      \
        hd_stream_default_per_thread(before);                  \
        return result;                                         \
    }
#include "cuda/per_thread.def"
