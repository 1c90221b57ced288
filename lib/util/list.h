/* A circular, doubly linked list whose links live inside its items. */
#ifndef HD_UTIL_LIST_H
#define HD_UTIL_LIST_H

#include "util/base.h"

/* Both the list and an item's link. An item that is in no list points to itself. */
typedef struct hd_list {
    struct hd_list *next, *previous;
} hd_list;

/* The body must not remove the item at `link`. */
#define HD_FOR_LIST(link, list) \
    for (hd_list *link = (list)->next; link != (list); link = link->next)

/* The same, over the items of `type` that hold the links as `member`. */
#define HD_FOR_ITEMS(type, member, item, list)                                        \
    for (type *item = hd_list_item((list)->next, list, offsetof(type, member)); item; \
         item = hd_list_item(item->member.next, list, offsetof(type, member)))

static inline void *hd_list_item(hd_list *link, const hd_list *list, size_t offset)
{
    return link == list ? NULL : (char *)link - offset;
}

static inline void hd_list_init(hd_list *list)
{
    list->next = list->previous = list;
}

static inline bool hd_list_empty(const hd_list *list)
{
    return list->next == list;
}

static inline void hd_list_append(hd_list *list, hd_list *link)
{
    link->next = list;
    link->previous = list->previous;
    list->previous->next = link;
    list->previous = link;
}

static inline void hd_list_remove(hd_list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    hd_list_init(link);
}

/* Removes the first link; null if there is none. */
static inline hd_list *hd_list_pop(hd_list *list)
{
    hd_list *first = list->next;
    if (first == list)
        return NULL;
    list->next = first->next;
    list->next->previous = list;
    hd_list_init(first);
    return first;
}

#endif
