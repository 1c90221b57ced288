// Prints what the toolkit's cuda_occupancy.h gives: model, threads, registers, shared bytes,
// blocks.
#include <cstdio>
#include <cuda_occupancy.h>

// Without the toolkit, lint finds Heddle's empty header of that name.
#ifdef __cuda_occupancy_h__

struct Device {
    int major, minor, threads_per_sm, shared_kb_per_sm, shared_kb_opt_in, reserved;
};

int main()
{
    // From the CUDA C++ Programming Guide's table of compute capabilities.
    const Device devices[] = {{7, 5, 1024, 64, 64, 0},
                              {8, 0, 2048, 164, 163, 1024},
                              {8, 6, 1536, 100, 99, 1024},
                              {8, 9, 1536, 100, 99, 1024}};
    unsigned random = 1;
    auto below = [&random](unsigned limit) {
        random = random * 1664525 + 1013904223;
        return static_cast<int>((random >> 8) % limit);
    };
    for (const Device &device : devices) {
        cudaOccDeviceProp properties;
        properties.computeMajor = device.major;
        properties.computeMinor = device.minor;
        properties.maxThreadsPerBlock = 1024;
        properties.maxThreadsPerMultiprocessor = device.threads_per_sm;
        properties.regsPerBlock = properties.regsPerMultiprocessor = 65536;
        properties.warpSize = 32;
        properties.sharedMemPerBlock = 48 * 1024;
        properties.sharedMemPerMultiprocessor = device.shared_kb_per_sm * 1024;
        properties.sharedMemPerBlockOptin = device.shared_kb_opt_in * 1024;
        properties.reservedSharedMemPerBlock = device.reserved;
        properties.numSms = 1;
        for (int i = 0; i < 60; i++) {
            const int threads = 1 + below(1024 >> below(5));
            const int shared = below(2) * below(110000 >> below(6));
            cudaOccFuncAttributes kernel;
            kernel.maxThreadsPerBlock = 1024;
            kernel.numRegs = 1 + below(255 >> below(3));
            kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
            kernel.maxDynamicSharedSizeBytes = properties.sharedMemPerBlockOptin;
            const cudaOccDeviceState state;
            cudaOccResult result = {};
            // It refuses a block that needs more shared memory than there is.
            const bool fits =
                cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state,
                                                        threads, shared) == CUDA_OCC_SUCCESS;
            std::printf("sm_%d%d %d %d %d %d\n", device.major, device.minor, threads,
                        kernel.numRegs, shared, fits ? result.activeBlocksPerMultiprocessor : 0);
        }
    }
}

#endif
