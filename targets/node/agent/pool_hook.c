/*
 * A worker appends each finished job to the loop's `wq`, and signals `wq_async`. This replaces the
 * callback of that handle, and so sees every completion, those of promises and addons included.
 */
#include "pool_hook.h"

#include "dispatch.h"
#include "libuv_list.h"

static const struct interpreted_function pool_job = SYNTHETIC_FUNCTION(POOL_JOB_NAME);
static const struct interpreted_function file_job = SYNTHETIC_FUNCTION(FILE_JOB_NAME);
static const struct interpreted_function lookup_job = SYNTHETIC_FUNCTION(LOOKUP_JOB_NAME);

static thread_local struct thread *hooked_thread;
static thread_local uv_async_cb original_callback;

/* Tries the offsets in ascending order, so that it reads nothing before the real request. */
static const struct interpreted_function *get_job_name(const struct uv__work *job)
{
    static const struct {
        size_t offset;
        uv_req_type type;
        const struct interpreted_function *name;
    } layouts[] = {
        {offsetof(uv_getaddrinfo_t, work_req), UV_GETADDRINFO, &lookup_job},
        {offsetof(uv_getnameinfo_t, work_req), UV_GETNAMEINFO, &lookup_job},
        {offsetof(uv_work_t, work_req), UV_WORK, &pool_job},
        {offsetof(uv_random_t, work_req), UV_RANDOM, &pool_job},
    };
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        /* Each of these requests has its loop at the same offset. */
        const uv_work_t *request = (const uv_work_t *)((const char *)job - layouts[i].offset);
        if (request->loop == job->loop && request->type == layouts[i].type)
            return layouts[i].name;
    }
    return &file_job;
}

/* Sets `*first` to a NULL-terminated list. Returns false if a job's layout is not the known one. */
static bool take_finished_jobs(uv_loop_t *loop, struct libuv_link **first)
{
    struct libuv_link *head = GET_LINK(loop->wq);
    uv_mutex_lock(&loop->wq_mutex);
    bool is_known =
        head->next == head || GET_CONTAINER(head->next, struct uv__work, wq)->loop == loop;
    if (is_known) {
        head->previous->next = nullptr;
        *first = head->next;
        *head = (struct libuv_link){head, head};
    }
    uv_mutex_unlock(&loop->wq_mutex);
    return is_known;
}

static void complete_jobs(uv_async_t *handle)
{
    struct libuv_link *link = nullptr;
    if (!take_finished_jobs(handle->loop, &link))
        original_callback(handle);
    while (link) {
        struct uv__work *job = GET_CONTAINER(link, struct uv__work, wq);
        link = link->next;
        struct slot content = {get_job_name(job), .queue = QUEUE_IO, .source = SOURCE_JOB};
        dispatch_start(hooked_thread, &content, (uintptr_t)job);
        job->done(job, job->work ? UV_ECANCELED : 0); /* a worker clears `work` */
        dispatch_end(hooked_thread);
    }
}

void pool_hook_install(struct thread *thread)
{
    uv_async_t *handle = &thread->loop->wq_async;
    if (hooked_thread || handle->loop != thread->loop || handle->type != UV_ASYNC)
        return;
    hooked_thread = thread;
    original_callback = handle->async_cb;
    handle->async_cb = complete_jobs;
}

void pool_hook_remove(struct thread *thread)
{
    if (hooked_thread != thread)
        return;
    thread->loop->wq_async.async_cb = original_callback;
    hooked_thread = nullptr;
}
