/*
 * An event loop with Node.js's ordering. See docs/runtime.md.
 *
 * A loop belongs to the thread that called ls_main(); use it from that thread only. Functions
 * that return int return 0 or a negative libuv error (uv_strerror() describes it). Functions that
 * return an id return 0 on failure and set errno. The caller keeps ownership of `arg`.
 */
#ifndef LOOPSCOPE_LOOP_H
#define LOOPSCOPE_LOOP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define LS_API extern "C" __attribute__((visibility("default")))
#else
#define LS_API __attribute__((visibility("default")))
#endif

typedef struct ls_loop ls_loop;
typedef uint64_t ls_id;
typedef void (*ls_callback)(ls_loop *loop, void *arg);

/*
 * Runs the script, then the loop until nothing keeps it alive. UV_EBUSY inside another loop, and
 * UV_ECANCELED in a child that was forked while the loop had unfinished pool jobs.
 */
LS_API int ls_main(ls_callback script, void *arg);

/* Ends the loop when the running callback returns. No other callback runs. */
LS_API void ls_stop(ls_loop *loop);

/* A delay outside 1 to 2^31-1 ms becomes 1. */
LS_API ls_id ls_set_timeout(ls_loop *loop, ls_callback callback, void *arg, uint64_t ms);
LS_API ls_id ls_set_interval(ls_loop *loop, ls_callback callback, void *arg, uint64_t ms);
LS_API ls_id ls_set_immediate(ls_loop *loop, ls_callback callback, void *arg);

/* After every callback all ticks run, then all microtasks, until both queues are empty. */
LS_API int ls_next_tick(ls_loop *loop, ls_callback callback, void *arg);
LS_API int ls_queue_microtask(ls_loop *loop, ls_callback callback, void *arg);

/* Runs `work` on libuv's thread pool, then `done`, which may be NULL, on the loop. */
LS_API int ls_queue_work(ls_loop *loop, void (*work)(void *arg), ls_callback done, void *arg);

enum {
    LS_READABLE = 1,
    LS_WRITABLE = 2,
};

/* `events` says what the descriptor is ready for, or is a negative error that ends the watch. */
typedef void (*ls_watch_callback)(ls_loop *loop, int fd, int events, void *arg);

/* Calls back whenever `fd` is ready, and makes it non-blocking. Clear the watch before close(). */
LS_API ls_id ls_watch(ls_loop *loop, int fd, int events, ls_watch_callback callback, void *arg);

/* These three are safe to call with 0, an expired id, or the running callback's id. */
LS_API void ls_clear(ls_loop *loop, ls_id id);
LS_API void ls_unref(ls_loop *loop, ls_id id); /* it no longer keeps the loop alive */
LS_API void ls_ref(ls_loop *loop, ls_id id);

/* The uv_loop_t underneath, for handles of your own. Those still open at the end are closed. */
LS_API struct uv_loop_s *ls_uv_loop(ls_loop *loop);

/*
 * From a libuv callback of your own: runs `callback` now as a traced call, then the ticks and
 * microtasks. UV_EBUSY if one of the loop's callbacks is running.
 */
LS_API int ls_call(ls_loop *loop, ls_callback callback, void *arg);

/*
 * The call site that scheduled a callback is taken from the return address. These wrappers prevent
 * a tail call, which would lose that address.
 */
static inline __attribute__((always_inline)) int ls_status_here(int status)
{
    __asm__ __volatile__("");
    return status;
}

static inline __attribute__((always_inline)) ls_id ls_id_here(ls_id id)
{
    __asm__ __volatile__("");
    return id;
}

#define ls_main(...) ls_status_here(ls_main(__VA_ARGS__))
#define ls_set_timeout(...) ls_id_here(ls_set_timeout(__VA_ARGS__))
#define ls_set_interval(...) ls_id_here(ls_set_interval(__VA_ARGS__))
#define ls_set_immediate(...) ls_id_here(ls_set_immediate(__VA_ARGS__))
#define ls_next_tick(...) ls_status_here(ls_next_tick(__VA_ARGS__))
#define ls_queue_microtask(...) ls_status_here(ls_queue_microtask(__VA_ARGS__))
#define ls_queue_work(...) ls_status_here(ls_queue_work(__VA_ARGS__))
#define ls_watch(...) ls_id_here(ls_watch(__VA_ARGS__))
#define ls_call(...) ls_status_here(ls_call(__VA_ARGS__))

#endif
