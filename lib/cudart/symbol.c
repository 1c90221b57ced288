/* Device variables, named by their stand-ins on the host. */
#include "cudart/copy.h"
#include "cudart/registry.h"

cudaError_t hd_rt_symbol_part(void **pointer, const void *symbol, size_t bytes, size_t offset,
                              enum cudaMemcpyKind kind, enum cudaMemcpyKind with_host)
{
    CUdeviceptr address;
    size_t size;
    HD_RT_TRY(hd_rt_find_variable(symbol, &address, &size));
    HD_RT_REQUIRE(offset <= size && bytes <= size - offset);
    HD_RT_REQUIRE_OR(kind == with_host || kind == cudaMemcpyDeviceToDevice ||
                         kind == cudaMemcpyDefault,
                     cudaErrorInvalidMemcpyDirection);
    *pointer = hd_rt_pointer(address + offset);
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    HD_RT_REQUIRE(pointer);
    return hd_rt_symbol_part(pointer, symbol, 0, 0, cudaMemcpyDefault, cudaMemcpyDefault);
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol)
{
    CUdeviceptr address;
    HD_RT_REQUIRE(bytes);
    return hd_rt_find_variable(symbol, &address, bytes);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind)
{
    void *to;
    HD_RT_TRY(hd_rt_symbol_part(&to, symbol, bytes, offset, kind, cudaMemcpyHostToDevice));
    return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    void *to;
    HD_RT_TRY(hd_rt_symbol_part(&to, symbol, bytes, offset, kind, cudaMemcpyHostToDevice));
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    void *from;
    HD_RT_TRY(hd_rt_symbol_part(&from, symbol, bytes, offset, kind, cudaMemcpyDeviceToHost));
    return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    void *from;
    HD_RT_TRY(hd_rt_symbol_part(&from, symbol, bytes, offset, kind, cudaMemcpyDeviceToHost));
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
}
