#include "timer_lists.h"

#include <stdlib.h>

static struct timer_list **get_bucket(const struct timer_lists *lists, uint32_t delay_ms)
{
    return &lists->buckets[(delay_ms * 0x9e3779b97f4a7c15ULL >> 32) & (lists->capacity - 1)];
}

static void add_to_bucket(struct timer_lists *lists, struct timer_list *list)
{
    struct timer_list **bucket = get_bucket(lists, list->delay_ms);
    list->next_in_bucket = *bucket;
    *bucket = list;
}

static bool grow_lists(struct timer_lists *lists)
{
    uint32_t capacity = lists->capacity ? 2 * lists->capacity : 16;
    struct timer_list **heap = reallocarray(lists->heap, capacity, sizeof(struct timer_list *));
    if (!heap)
        return false;
    lists->heap = heap;
    struct timer_list **buckets = calloc(capacity, sizeof(struct timer_list *));
    if (!buckets)
        return false;
    free(lists->buckets);
    lists->buckets = buckets;
    lists->capacity = capacity;
    for (uint32_t i = 0; i < lists->count; i++)
        add_to_bucket(lists, heap[i]);
    return true;
}

static bool expires_before(const struct timer_list *a, const struct timer_list *b)
{
    return a->expiry_ms != b->expiry_ms ? a->expiry_ms < b->expiry_ms : a->serial < b->serial;
}

static void set_heap_entry(struct timer_lists *lists, struct timer_list *list, uint32_t index)
{
    lists->heap[index] = list;
    list->heap_index = index;
}

/* Sifts `list` up or down the heap, starting from the vacant entry at `index`. */
static void sift_into_heap(struct timer_lists *lists, struct timer_list *list, uint32_t index)
{
    struct timer_list **heap = lists->heap;
    for (; index > 0 && expires_before(list, heap[(index - 1) / 2]); index = (index - 1) / 2)
        set_heap_entry(lists, heap[(index - 1) / 2], index);
    for (uint32_t child; (child = 2 * index + 1) < lists->count; index = child) {
        if (child + 1 < lists->count && expires_before(heap[child + 1], heap[child]))
            child++;
        if (!expires_before(heap[child], list))
            break;
        set_heap_entry(lists, heap[child], index);
    }
    set_heap_entry(lists, list, index);
}

struct timer_list *ls__timer_lists_find(const struct timer_lists *lists, uint32_t delay_ms)
{
    struct timer_list *list = lists->count ? *get_bucket(lists, delay_ms) : nullptr;
    while (list && list->delay_ms != delay_ms)
        list = list->next_in_bucket;
    return list;
}

struct timer_list *ls__timer_lists_add(struct timer_lists *lists, uint32_t delay_ms,
                                       uint64_t expiry_ms)
{
    if (lists->count == lists->capacity && !grow_lists(lists))
        return nullptr;
    struct timer_list *list = malloc(sizeof *list);
    if (!list)
        return nullptr;
    list_init(&list->timers);
    list->delay_ms = delay_ms;
    list->heap_index = lists->count++;
    add_to_bucket(lists, list);
    ls__timer_lists_postpone(lists, list, expiry_ms);
    return list;
}

void ls__timer_lists_postpone(struct timer_lists *lists, struct timer_list *list,
                              uint64_t expiry_ms)
{
    list->expiry_ms = expiry_ms;
    list->serial = lists->next_serial++;
    sift_into_heap(lists, list, list->heap_index);
}

void ls__timer_lists_remove(struct timer_lists *lists, struct timer_list *list)
{
    struct timer_list **link = get_bucket(lists, list->delay_ms);
    while (*link != list)
        link = &(*link)->next_in_bucket;
    *link = list->next_in_bucket;

    struct timer_list *last = lists->heap[--lists->count];
    if (last != list)
        sift_into_heap(lists, last, list->heap_index);
    free(list);
}

void ls__timer_lists_free(struct timer_lists *lists)
{
    for (uint32_t i = 0; i < lists->count; i++)
        free(lists->heap[i]);
    free(lists->heap);
    free(lists->buckets);
}
