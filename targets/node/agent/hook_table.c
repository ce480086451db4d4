#include "hook_table.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    BUCKET_BITS = 13,
};

static thread_local struct hook **buckets; /* NULL until the first hook */
static pthread_key_t destructor_key;

static void free_buckets(void *data)
{
    struct hook **all_buckets = (struct hook **)data;
    for (size_t i = 0; i < 1 << BUCKET_BITS; i++) {
        for (struct hook *hook = all_buckets[i], *next; hook; hook = next) {
            next = hook->next;
            free(hook);
        }
    }
    free(data);
}

[[gnu::constructor]] static void create_destructor_key(void)
{
    pthread_key_create(&destructor_key, free_buckets);
}

/* Returns the pointer to the hook of `owner`, or the NULL at the end of its chain. */
static struct hook **find_link(const void *owner)
{
    struct hook **link = &buckets[(uintptr_t)owner * 0x9e3779b97f4a7c15ULL >> (64 - BUCKET_BITS)];
    while (*link && (*link)->owner != owner)
        link = &(*link)->next;
    return link;
}

struct hook *hook_table_find(const void *owner)
{
    return buckets ? *find_link(owner) : nullptr;
}

struct hook *hook_table_get(const void *owner)
{
    if (!buckets && (buckets = (struct hook **)calloc(1 << BUCKET_BITS, sizeof *buckets)))
        pthread_setspecific(destructor_key, (void *)buckets);
    if (!buckets)
        return nullptr;
    struct hook **link = find_link(owner);
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (struct hook){owner, .fd = -1};
    return *link;
}

struct hook hook_table_remove(struct hook *hook)
{
    struct hook copy = *hook;
    *find_link(hook->owner) = hook->next;
    free(hook);
    return copy;
}
