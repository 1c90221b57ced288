/* An AVL tree whose nodes are also linked in order. Nodes with equal keys are ordered by address,
 * so each has exactly one place. */
#include "util/tree.h"

static int height(const hd_tree_node *node)
{
    return node ? node->height : 0;
}

static int side_of(const hd_tree_node *node, const hd_tree_node *other)
{
    return node->key != other->key ? node->key > other->key : (uintptr_t)node > (uintptr_t)other;
}

static void measure(hd_tree_node *node)
{
    node->height = 1 + HD_MAX(height(node->child[0]), height(node->child[1]));
}

static void adopt(hd_tree_node *parent, int side, hd_tree_node *child)
{
    parent->child[side] = child;
    if (child)
        child->parent = parent;
}

static void take_place(hd_tree *tree, const hd_tree_node *old, hd_tree_node *node)
{
    hd_tree_node *parent = old->parent;
    *(parent ? &parent->child[parent->child[1] == old] : &tree->root) = node;
    if (node)
        node->parent = parent;
}

/* Lifts the child on that side into the node's place, and returns it. */
static hd_tree_node *rotate(hd_tree *tree, hd_tree_node *node, int side)
{
    hd_tree_node *lifted = node->child[side];
    take_place(tree, node, lifted);
    adopt(node, side, lifted->child[!side]);
    adopt(lifted, !side, node);
    measure(node);
    measure(lifted);
    return lifted;
}

/* Stops at the first subtree whose height is as before, which on average is after a few steps. */
static void rebalance(hd_tree *tree, hd_tree_node *node)
{
    for (; node; node = node->parent) {
        int before = node->height, lean = height(node->child[1]) - height(node->child[0]);
        if (lean >= -1 && lean <= 1) {
            measure(node);
        } else {
            int side = lean > 0;
            hd_tree_node *tall = node->child[side];
            if (height(tall->child[!side]) > height(tall->child[side]))
                rotate(tree, tall, !side);
            node = rotate(tree, node, side);
        }
        if (node->height == before)
            return;
    }
}

/* The node that a new one hangs from, in a tree that is not empty. */
static hd_tree_node *find_parent(const hd_tree *tree, const hd_tree_node *node)
{
    hd_tree_node *parent = tree->recent;
    int side = side_of(node, parent);
    hd_tree_node *beyond = parent->neighbour[side];
    if (!beyond || side_of(node, beyond) != side)
        return parent->child[side] ? beyond : parent;
    parent = tree->root;
    while (parent->child[side = side_of(node, parent)])
        parent = parent->child[side];
    return parent;
}

void hd_tree_insert(hd_tree *tree, hd_tree_node *node)
{
    *node = (hd_tree_node){.key = node->key, .height = 1};
    if (!tree->root) {
        *tree = (hd_tree){node, node};
        return;
    }
    hd_tree_node *parent = find_parent(tree, node);
    int side = side_of(node, parent);
    adopt(parent, side, node);
    node->neighbour[!side] = parent;
    node->neighbour[side] = parent->neighbour[side];
    parent->neighbour[side] = node;
    if (node->neighbour[side])
        node->neighbour[side]->neighbour[!side] = node;
    tree->recent = node;
    rebalance(tree, parent);
}

void hd_tree_remove(hd_tree *tree, hd_tree_node *node)
{
    for (int side = 0; side < 2; side++)
        if (node->neighbour[side])
            node->neighbour[side]->neighbour[!side] = node->neighbour[!side];
    hd_tree_node *heir = node->neighbour[1];
    tree->recent = heir ? heir : node->neighbour[0];
    if (!node->child[1]) {
        take_place(tree, node, node->child[0]);
        rebalance(tree, node->parent);
        return;
    }
    /* The next node in order leaves its own place and takes this one's. */
    hd_tree_node *shortened = heir->parent == node ? heir : heir->parent;
    take_place(tree, heir, heir->child[1]);
    take_place(tree, node, heir);
    adopt(heir, 0, node->child[0]);
    adopt(heir, 1, node->child[1]);
    heir->height = node->height;
    rebalance(tree, shortened);
}

static bool is_at_or_below(const hd_tree_node *node, uint64_t key)
{
    return node && node->key <= key;
}

hd_tree_node *hd_tree_at_or_below(const hd_tree *tree, uint64_t key)
{
    hd_tree_node *best = tree->recent;
    if (best && best->key > key)
        best = best->neighbour[0];
    if (is_at_or_below(best, key) && !is_at_or_below(best->neighbour[1], key))
        return best;
    best = NULL;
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
