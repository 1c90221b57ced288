/* An ordered set whose nodes live inside its items, so inserting cannot fail. */
#ifndef HD_UTIL_TREE_H
#define HD_UTIL_TREE_H

#include "util/base.h"

typedef struct hd_tree_node {
    uint64_t key; /* set before inserting; equal keys are allowed */
    struct hd_tree_node *parent, *child[2], *neighbour[2];
    int height;
} hd_tree_node;

/* Zero-initialise before use. An operation takes logarithmic time at most. Next to the latest
 * change, where programs mostly allocate and free, it takes constant time on average. */
typedef struct hd_tree {
    hd_tree_node *root, *recent;
} hd_tree;

void hd_tree_insert(hd_tree *tree, hd_tree_node *node);
void hd_tree_remove(hd_tree *tree, hd_tree_node *node);

/* The nearest node on that side of `key`, or at it; null if there is none. */
hd_tree_node *hd_tree_at_or_below(const hd_tree *tree, uint64_t key);
hd_tree_node *hd_tree_at_or_above(const hd_tree *tree, uint64_t key);

#endif
