/* An intrusive circular doubly linked list. */
#pragma once

#include <stddef.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct link {
    struct link *next;
    struct link *previous;
};

static inline void list_init(struct link *list)
{
    list->next = list->previous = list;
}

static inline bool list_is_empty(const struct link *list)
{
    return list->next == list;
}

static inline void list_append(struct link *list, struct link *item)
{
    item->next = list;
    item->previous = list->previous;
    list->previous->next = item;
    list->previous = item;
}

static inline void list_remove(struct link *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
}

/* Initializes `to` with the items of `from`, and empties `from`. */
static inline void list_move(struct link *to, struct link *from)
{
    list_append(from, to);
    list_remove(from);
    list_init(from);
}
