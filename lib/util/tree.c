/* An AVL tree. Nodes with equal keys are ordered by address, so each has exactly one place. */
#include "util/tree.h"

enum { MAX_HEIGHT = 96 }; /* more than any tree that fits in memory */

static int height(const hd_tree_node *node)
{
    return node ? node->height : 0;
}

static int side_of(const hd_tree_node *node, const hd_tree_node *parent)
{
    return node->key != parent->key ? node->key > parent->key : (uintptr_t)node > (uintptr_t)parent;
}

static hd_tree_node *measured(hd_tree_node *node)
{
    node->height = 1 + HD_MAX(height(node->child[0]), height(node->child[1]));
    return node;
}

/* Lifts the child on that side into the node's place. */
static hd_tree_node *rotate(hd_tree_node *node, int side)
{
    hd_tree_node *lifted = node->child[side];
    node->child[side] = lifted->child[!side];
    lifted->child[!side] = measured(node);
    return measured(lifted);
}

static hd_tree_node *balanced(hd_tree_node *node)
{
    int lean = height(node->child[1]) - height(node->child[0]);
    if (lean >= -1 && lean <= 1)
        return measured(node);
    int side = lean > 0;
    hd_tree_node *tall = node->child[side];
    if (height(tall->child[!side]) > height(tall->child[side]))
        node->child[side] = rotate(tall, !side);
    return rotate(node, side);
}

/* The links from the root down to some place. */
typedef struct path {
    hd_tree_node **links[MAX_HEIGHT];
    int length;
} path;

/* Returns the link that holds `node`, or would. */
static hd_tree_node **descend(path *above, hd_tree_node **link, const hd_tree_node *node)
{
    for (above->length = 0; *link && *link != node; link = &(*link)->child[side_of(node, *link)])
        above->links[above->length++] = link;
    return link;
}

/* Stops at the first subtree whose height is as before, which on average is after a few steps. */
static void rebalance(path *above)
{
    while (above->length) {
        hd_tree_node **link = above->links[--above->length];
        int before = (*link)->height;
        if ((*link = balanced(*link))->height == before)
            return;
    }
}

void hd_tree_insert(hd_tree *tree, hd_tree_node *node)
{
    path above;
    *node = (hd_tree_node){.key = node->key, .height = 1};
    *descend(&above, &tree->root, node) = node;
    rebalance(&above);
}

void hd_tree_remove(hd_tree *tree, hd_tree_node *node)
{
    path above;
    hd_tree_node **place = descend(&above, &tree->root, node), **link = &node->child[1];
    if (!*link) {
        *place = node->child[0];
        rebalance(&above);
        return;
    }
    /* The next node in order leaves its own place and takes this one's. */
    above.links[above.length++] = place;
    int below = above.length;
    for (; (*link)->child[0]; link = &(*link)->child[0])
        above.links[above.length++] = link;
    hd_tree_node *heir = *place = *link;
    *link = heir->child[1];
    *heir = (hd_tree_node){heir->key, {node->child[0], node->child[1]}, node->height};
    above.links[below] = &heir->child[1];
    rebalance(&above);
}

hd_tree_node *hd_tree_at_or_below(const hd_tree *tree, uint64_t key)
{
    hd_tree_node *best = NULL;
    for (hd_tree_node *node = tree->root; node; node = node->child[node->key <= key])
        if (node->key <= key)
            best = node;
    return best;
}

hd_tree_node *hd_tree_at_or_above(const hd_tree *tree, uint64_t key)
{
    hd_tree_node *best = NULL;
    for (hd_tree_node *node = tree->root; node; node = node->child[node->key < key])
        if (node->key >= key)
            best = node;
    return best;
}
