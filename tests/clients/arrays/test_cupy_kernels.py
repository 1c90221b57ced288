"""Kernels that users write with CuPy, and its streams, graphs, pools and devices."""

import cupy
import numpy
import pytest
from cupyx import jit

HOST = numpy.arange(256, dtype="float32")


def test_raw_kernel():
    source = r"""
    #include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    #include <cuda_fp16.h>
    namespace cg = cooperative_groups;
    extern "C" __global__ void total(const __half *x, float *sums) {
        auto warp = cg::tiled_partition<32>(cg::this_thread_block());
        float sum = cg::reduce(warp, (float)x[cg::this_grid().thread_rank()], cg::plus<float>());
        if (warp.thread_rank() == 0) atomicAdd(&sums[0], sum);
        cg::this_grid().sync();
        if (cg::this_grid().thread_rank() == 0) sums[1] = SCALE * sums[0];
    }"""
    kernel = cupy.RawKernel(source, "total", ("-DSCALE=2",), enable_cooperative_groups=True)
    sums = cupy.zeros(2, "float32")
    kernel((4,), (64,), (cupy.asarray(HOST.astype("float16")), sums))
    assert sums.tolist() == [HOST.sum(), 2 * HOST.sum()]


def test_raw_module_with_templates():
    source = r"""
    #include <cupy/complex.cuh>
    __constant__ float offset;
    template <class T, int N> __global__ void power(T *x) {
        T result = 1;
        for (int i = 0; i < N; i++) result *= x[threadIdx.x];
        x[threadIdx.x] = result + T(offset);
    }"""
    names = {"int32": "power<int, 3>", "complex64": "power<complex<float>, 3>"}
    module = cupy.RawModule(code=source, name_expressions=list(names.values()))
    cupy.ndarray(1, "float32", module.get_global("offset"))[:] = 5
    for dtype, name in names.items():
        x = cupy.asarray(HOST.astype(dtype))
        module.get_function(name)((1,), (256,), (x,))
        numpy.testing.assert_allclose(x.get(), HOST.astype(dtype) ** 3 + 5, rtol=1e-6)


def test_bundled_cub_and_libcudacxx():
    source = r"""
    #include <cub/block/block_scan.cuh>
    #include <cuda/std/cmath>
    extern "C" __global__ void scan(float *x) {
        float value = cuda::std::log1p(x[threadIdx.x]);
        cub::BlockScan<float, 256>().InclusiveSum(value, x[threadIdx.x]);
    }"""
    x = cupy.asarray(HOST)
    cupy.RawKernel(source, "scan")((1,), (256,), (x,))
    numpy.testing.assert_allclose(x.get(), numpy.log1p(HOST).cumsum(), rtol=1e-5)


@pytest.mark.parametrize("backend", ["nvrtc", "nvcc"])
def test_kernels_that_launch_kernels(backend):
    source = r"""
    __global__ void child(int *x) { x[threadIdx.x] = threadIdx.x; }
    extern "C" __global__ void parent(int *x) { child<<<1, 4>>>(x + 4 * threadIdx.x); }"""
    x = cupy.zeros(8, "int32")
    cupy.RawKernel(source, "parent", ("-dc",), backend)((1,), (2,), (x,))
    assert x.tolist() == [0, 1, 2, 3] * 2


def test_nvcc_as_the_compiler():
    source = 'extern "C" __global__ void count(int *x) { x[threadIdx.x] = threadIdx.x; }'
    x = cupy.zeros(4, "int32")
    cupy.RawKernel(source, "count", backend="nvcc")((1,), (4,), (x,))
    assert x.tolist() == [0, 1, 2, 3]


def test_an_error_names_its_line():
    with pytest.raises(cupy.cuda.compiler.CompileException, match=r"\.cu:2:.*'missing'"):
        cupy.RawKernel("__global__ void k() {\n missing(); }", "k").compile()


def test_elementwise_and_reduction_kernels():
    gap = cupy.ElementwiseKernel("T x, raw T y", "T z", "z = x - y[_ind.size() - 1 - i]")
    norm = cupy.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0")
    x = cupy.asarray(HOST)
    assert float(norm(gap(x, x))) == pytest.approx(numpy.linalg.norm(HOST - HOST[::-1]))


def test_jit():
    @jit.rawkernel()
    def reverse(x, total):
        shared = jit.shared_memory(numpy.float32, 256)
        shared[jit.threadIdx.x] = x[jit.threadIdx.x]
        jit.syncthreads()
        x[jit.threadIdx.x] = shared[255 - jit.threadIdx.x]
        jit.atomic_add(total, 0, jit.shfl_xor_sync(0xFFFFFFFF, x[jit.threadIdx.x], 1))

    x, total = cupy.asarray(HOST), cupy.zeros(1, "float32")
    reverse[1, 256](x, total)
    assert x.tolist() == HOST[::-1].tolist() and total.item() == HOST.sum()


def test_fusion():
    @cupy.fuse()
    def spread(x, y):
        return cupy.sum((x - y) ** 2, axis=1)

    rows = HOST.reshape(16, 16)
    expected = ((rows - rows.T) ** 2).sum(1)
    numpy.testing.assert_allclose(spread(cupy.asarray(rows), cupy.asarray(rows.T)).get(), expected)


def test_streams_and_events():
    first, second = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream(non_blocking=True)
    with first:
        x = cupy.zeros(100_000, "float32")
        for _ in range(20):
            x += 1
    second.wait_event(first.record())
    with second:
        assert x.sum().item() == 2_000_000


def test_graphs():
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        x = cupy.asarray(HOST)
        stream.begin_capture()
        x += x.max()
        graph = stream.end_capture()
        assert x[0].item() == 0
        graph.launch()
        graph.launch()
        assert x[0].item() == 255 + 510


def test_the_pool_reuses_memory_and_runs_out():
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        address = cupy.empty(1000).data.ptr
        assert cupy.empty(1000).data.ptr == address
        assert pool.used_bytes() == 0
        with pytest.raises(cupy.cuda.memory.OutOfMemoryError):
            cupy.empty(cupy.cuda.Device().mem_info[1] + 1, "uint8")


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("allocator", [cupy.cuda.malloc_managed, cupy.cuda.malloc_async])
def test_other_allocators(allocator):
    with cupy.cuda.using_allocator(allocator):
        assert cupy.asarray(HOST).sum().item() == HOST.sum()


def test_two_devices():
    x = cupy.asarray(HOST)
    with cupy.cuda.Device(1):
        y = x.copy()
        y += y @ y
        assert y.device.id == 1 and y.sum().item() == pytest.approx((HOST + HOST @ HOST).sum())
    assert cupy.asarray(y)[0].item() == HOST @ HOST and x[0].item() == 0


def test_nccl():
    from cupy.cuda import nccl

    arrays, communicators = [], nccl.NcclCommunicator.initAll(2)
    nccl.groupStart()
    for rank, communicator in enumerate(communicators):
        with cupy.cuda.Device(rank):
            arrays.append(cupy.asarray(HOST * (rank + 1)))
            address = arrays[-1].data.ptr
            communicator.allReduce(address, address, 256, nccl.NCCL_FLOAT32, nccl.NCCL_SUM, 0)
    nccl.groupEnd()
    assert [array.tolist() for array in arrays] == [(3 * HOST).tolist()] * 2
