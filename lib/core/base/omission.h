/* A kernel that a GPU would have run, and that Heddle could not load. The call says so, but a
 * program that never meets this on a GPU may not look. So until it shows that it has noticed,
 * every call that would give it results fails too. */
#ifndef HD_CORE_BASE_OMISSION_H
#define HD_CORE_BASE_OMISSION_H

#include "util/base.h"

#include <cuda.h>
#include <stdatomic.h>

typedef enum hd_omission_kind {
    HD_OMISSION_PROBE, /* a question, after which the program may choose another kernel */
    HD_OMISSION_WORK,  /* the kernel was meant to run */
    HD_OMISSION_SHARED /* and there are several callers, so that one's report is not enough */
} hd_omission_kind;

typedef struct hd_omission {
    CUresult error; /* success if there is none */
    hd_omission_kind kind;
    bool is_lasting; /* the caller will skip more work, with no call that could fail */
    const void *image;
    char kernel[200];
} hd_omission;

/* Whether any context may have one. Needs no lock. */
extern atomic_bool hd_any_omission;

/* These take the lock. The first concerns the current context, and the others all. */
void hd_omission_note(const hd_omission *omission);
void hd_omission_excuse_error(CUresult named);
void hd_omission_excuse_probes(void);

/* For a call that gives the program results, with the lock. A lasting one fails the context. */
struct heddle_context;
CUresult hd_omission_error(struct heddle_context *context);

#endif
