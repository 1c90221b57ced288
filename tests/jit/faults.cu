// Faults in divergent code become the right error, and only when an active lane causes them.
#include "tests/harness/child.cuh"

#include <cassert>

enum Fault { ASSERTION, TRAP, STRAY_LOAD, STRAY_SCATTER };

// Thread `culprit` faults in the last of its rounds. Idle lanes hold addresses that would fault
// too.
template <Fault fault> __global__ void maybe_fault(int *out, int *stray, unsigned culprit)
{
    unsigned t = threadIdx.x;
    for (unsigned round = 0; round <= t % 7; round++) {
        bool guilty = t == culprit && round == t % 7;
        if (fault == ASSERTION)
            assert(!guilty);
        if (fault == TRAP && guilty)
            __trap();
        if (fault == STRAY_LOAD && guilty)
            out[t] += stray[t];
        if (fault == STRAY_SCATTER && guilty)
            stray[t * t] = 1;
        out[t] += 1;
    }
    __syncthreads();
    out[t] *= 2;
}

// The error is sticky, so each case has a process of its own.
template <Fault fault> static void expect(cudaError_t error)
{
    check::in_child([=] {
        const unsigned threads = 70;
        check::Array<int> out(threads);
        maybe_fault<fault><<<1, threads>>>(out, nullptr, threads);
        CHECK_SYNC();
        CHECK_EACH(out, threads, int(2 * (i % 7 + 1)));
        maybe_fault<fault><<<1, threads>>>(out, nullptr, 45);
        CHECK_ERROR(cudaDeviceSynchronize(), error);
    });
}

int main()
{
    expect<ASSERTION>(cudaErrorAssert);
    expect<TRAP>(cudaErrorLaunchFailure);
    expect<STRAY_LOAD>(cudaErrorIllegalAddress);
    expect<STRAY_SCATTER>(cudaErrorIllegalAddress);
    return check_result();
}
