/* An AVL tree. Nodes with equal keys are ordered by address, so each has exactly one place. */
#include "util/tree.h"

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

static hd_tree_node *with(hd_tree_node *root, hd_tree_node *node)
{
    if (!root)
        return node;
    int side = side_of(node, root);
    root->child[side] = with(root->child[side], node);
    return balanced(root);
}

static hd_tree_node *without(hd_tree_node *root, hd_tree_node *node)
{
    if (root != node) {
        int side = side_of(node, root);
        root->child[side] = without(root->child[side], node);
        return balanced(root);
    }
    hd_tree_node *heir = node->child[1];
    if (!heir)
        return node->child[0];
    while (heir->child[0])
        heir = heir->child[0];
    hd_tree_node *rest = without(node->child[1], heir);
    heir->child[0] = node->child[0];
    heir->child[1] = rest;
    return balanced(heir);
}

void hd_tree_insert(hd_tree *tree, hd_tree_node *node)
{
    *node = (hd_tree_node){.key = node->key, .height = 1};
    tree->root = with(tree->root, node);
}

void hd_tree_remove(hd_tree *tree, hd_tree_node *node)
{
    tree->root = without(tree->root, node);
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
