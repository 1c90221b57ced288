// A small test as a user would write it. Its module is large, and it launches little of it.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>

#include <algorithm>

int main()
try {
    thrust::host_vector<int> expected(20000);
    for (unsigned i = 0; i < expected.size(); i++)
        expected[i] = static_cast<int>(i * 2654435761U);
    thrust::device_vector<int> keys = expected;
    thrust::sort(keys.begin(), keys.end());
    std::sort(expected.begin(), expected.end());
    thrust::host_vector<int> sorted = keys;
    return sorted == expected ? 0 : 1;
} catch (...) {
    return 1;
}
