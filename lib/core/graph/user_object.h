/* A program's own resource, whose life graphs and their launches extend. */
#ifndef HD_CORE_GRAPH_USER_OBJECT_H
#define HD_CORE_GRAPH_USER_OBJECT_H

#include "core/graph/graph.h"

typedef struct hd_user_object {
    hd_object object;
    uint64_t count;         /* the program's references and the graphs' together */
    uint64_t program_count; /* the program's alone */
    CUhostFn destructor;
    void *data;
    hd_deferred destruction;
} hd_user_object;

extern const hd_object_type hd_user_object_type;

CUresult hd_user_object_create(CUhostFn destructor, void *data, uint32_t count,
                               hd_user_object **object);

/* After the last reference, the destructor runs as soon as this thread has dropped the lock. */
void hd_user_object_release(hd_user_object *object, uint64_t count);

/* With `move`, the references are taken from the program's. */
CUresult hd_user_object_give(hd_user_object *object, hd_graph *graph, uint32_t count, bool move);
CUresult hd_user_object_take_back(hd_user_object *object, hd_graph *graph, uint32_t count);

/* Gives a copy references like its original's, and releases all of a graph's. */
CUresult hd_user_objects_copy(hd_graph *copy, const hd_graph *graph);
void hd_user_objects_drop(hd_graph *graph);

#endif
