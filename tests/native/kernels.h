/* The types that kernels.c and host.c share. */
#ifndef HD_TESTS_NATIVE_KERNELS_H
#define HD_TESTS_NATIVE_KERNELS_H

#define RECEIVED 18

struct floats {
    float v[3];
};

struct mixed {
    char tag;
    double value;
};

struct large {
    struct floats corners[2];
    short count;
    const int *more;
};

struct exchanged {
    double sum;
    long long down;
    float up;
    int across, votes;
    unsigned ballot;
};

struct totals {
    int count, least, lock, guarded;
    unsigned lanes;
    float halves;
    double quarters;
    unsigned long long most;
};

enum mistake { TRAP, BAD_ADDRESS, RECURSE, OVERRUN_LOCAL, OVERRUN_SHARED, OVERRUN_GLOBAL };

#endif
