#include "threads.h"

#include <glib.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/resource.h>

constexpr size_t MEBIBYTE = 1 << 20;
constexpr size_t MAX_STACK_BYTES = 512 * MEBIBYTE;
constexpr size_t STACK_GUARD_BYTES = MEBIBYTE;
constexpr unsigned STACK_BUDGET_DIVISOR = 3; /* the libraries and the heap need the rest */
constexpr unsigned MIN_THREAD_COUNT = 2;     /* the command's thread and one parser */

static rlim_t get_address_space_limit(void)
{
    struct rlimit address_space, data;
    getrlimit(RLIMIT_AS, &address_space);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(address_space.rlim_cur, data.rlim_cur);
}

/* For all stacks together. */
static rlim_t get_stack_budget(void)
{
    return get_address_space_limit() / STACK_BUDGET_DIVISOR;
}

static size_t get_stack_bytes(void)
{
    return MIN(get_stack_budget() / MIN_THREAD_COUNT / MEBIBYTE * MEBIBYTE, MAX_STACK_BYTES);
}

void threads_configure(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, get_stack_bytes());
    pthread_attr_setguardsize(&attributes, STACK_GUARD_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    if (get_address_space_limit() != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1); /* each further arena reserves 64 MB */
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
}

unsigned threads_get_parser_limit(void)
{
    return MIN(get_stack_budget() / get_stack_bytes() - 1, g_get_num_processors() + 1);
}

static uintptr_t find_stack_midpoint(void)
{
    pthread_attr_t attributes;
    void *lowest_address;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return 0;
    pthread_attr_getstack(&attributes, &lowest_address, &size);
    pthread_attr_destroy(&attributes);
    return (uintptr_t)lowest_address + size / 2;
}

bool threads_is_stack_low(void)
{
    static thread_local uintptr_t midpoint;
    midpoint = midpoint ?: find_stack_midpoint();
    return (uintptr_t)__builtin_frame_address(0) < midpoint;
}
