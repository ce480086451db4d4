#include "job_tracker.h"

#include "common/base/clock.h"

enum {
    MAX_QUEUED_JOBS = 1 << 20,
};

constexpr uint64_t min_wait_ns = 1 * MS;

struct job_tracker {
    GHashTable *loops;
    struct wakeup_table *wakeups;
    GHashTable *queued;               /* struct pool_job, by address */
    GHashTable *running;              /* struct pool_job, by the worker's thread */
    uint64_t last_dequeued_submit_ns; /* the submit time of the last job that started */
};

struct job_tracker *job_tracker_new(GHashTable *loops, struct wakeup_table *wakeups)
{
    struct job_tracker tracker = {loops, wakeups,
                                  g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
                                  g_hash_table_new_full(nullptr, nullptr, nullptr, g_free)};
    return g_memdup2(&tracker, sizeof tracker);
}

void job_tracker_free(struct job_tracker *tracker)
{
    g_hash_table_unref(tracker->queued);
    g_hash_table_unref(tracker->running);
    g_free(tracker);
}

static struct epoll_loop *find_loop(const struct job_tracker *tracker, const struct pool_job *job)
{
    return g_hash_table_lookup(tracker->loops, GINT_TO_POINTER(job->tid));
}

/* The caller frees the result, which may be NULL. */
static struct pool_job *steal_job(GHashTable *jobs, uint64_t key)
{
    void *job = nullptr;
    g_hash_table_steal_extended(jobs, GSIZE_TO_POINTER(key), nullptr, &job);
    return job;
}

/* A job that still has `key` was cancelled, or its next event was dropped. */
static void insert_job(struct job_tracker *tracker, GHashTable *jobs, uint64_t key,
                       struct pool_job *job)
{
    g_autofree struct pool_job *stale = steal_job(jobs, key);
    if (stale)
        wakeup_table_release_slot(tracker->wakeups, stale->slot);
    g_hash_table_insert(jobs, GSIZE_TO_POINTER(key), job);
}

void job_tracker_submit_job(struct job_tracker *tracker, const struct uprobe_event *event,
                            uint64_t time_ns, uint32_t stack)
{
    struct pool_job job = {(pid_t)event->message.tid, UPROBE_BEGIN_WORK, stack, time_ns,
                           .address = event->value};
    struct epoll_loop *loop = find_loop(tracker, &job);
    if (g_hash_table_size(tracker->queued) >= MAX_QUEUED_JOBS)
        return;
    if (loop && epoll_loop_has_agent(loop)) {
        job.slot = wakeup_table_acquire_slot(tracker->wakeups);
        epoll_loop_add_job_event(loop, EVENT_SCHEDULE, job.slot, time_ns);
    }
    insert_job(tracker, tracker->queued, job.address, g_memdup2(&job, sizeof job));
}

static void record_job(const struct job_tracker *tracker, const struct pool_job *job,
                       uint64_t until_ns)
{
    struct epoll_loop *loop = find_loop(tracker, job);
    if (loop && until_ns >= MAX(job->started_ns, job->submitted_ns))
        epoll_loop_add_job(loop, job, until_ns);
}

void job_tracker_start_job(struct job_tracker *tracker, const struct uprobe_event *event,
                           uint64_t time_ns)
{
    struct pool_job *job = steal_job(tracker->queued, event->value);
    if (!job)
        return;
    job->kind = event->kind;
    job->started_ns = time_ns;
    tracker->last_dequeued_submit_ns = MAX(tracker->last_dequeued_submit_ns, job->submitted_ns);
    insert_job(tracker, tracker->running, event->message.tid, job);
    struct epoll_loop *loop = job->slot ? find_loop(tracker, job) : nullptr;
    if (loop)
        epoll_loop_add_job_event(loop, EVENT_WORK, job->slot, time_ns);
}

void job_tracker_end_job(struct job_tracker *tracker, const struct uprobe_event *event,
                         uint64_t time_ns)
{
    g_autofree struct pool_job *job = steal_job(tracker->running, event->message.tid);
    if (!job)
        return;
    record_job(tracker, job, time_ns);
    struct epoll_loop *loop = job->slot ? find_loop(tracker, job) : nullptr;
    if (loop) {
        epoll_loop_add_job_event(loop, EVENT_DUE, job->slot, time_ns);
        wakeup_table_add(tracker->wakeups, job->address, (struct wakeup){time_ns, job->slot});
    }
}

/* A queued job that is older than a started job was cancelled. */
static bool is_job_waiting(const struct job_tracker *tracker, const struct pool_job *job,
                           uint64_t time_ns)
{
    return job->submitted_ns > tracker->last_dequeued_submit_ns &&
           job->submitted_ns + min_wait_ns <= time_ns;
}

static const struct pool_job *find_oldest_waiting_job(const struct job_tracker *tracker,
                                                      uint64_t time_ns)
{
    GHashTableIter iterator;
    const struct pool_job *oldest = nullptr;
    g_hash_table_iter_init(&iterator, tracker->queued);
    for (struct pool_job *job; g_hash_table_iter_next(&iterator, nullptr, (void **)&job);)
        if (is_job_waiting(tracker, job, time_ns) &&
            (!oldest || job->submitted_ns < oldest->submitted_ns))
            oldest = job;
    return oldest;
}

/* The remainder of a running job continues as a job with no wait. */
void job_tracker_flush(struct job_tracker *tracker, uint64_t time_ns)
{
    GHashTableIter iterator;
    const struct pool_job *waiting = find_oldest_waiting_job(tracker, time_ns);
    if (!waiting)
        return;
    g_hash_table_iter_init(&iterator, tracker->running);
    for (struct pool_job *job; g_hash_table_iter_next(&iterator, nullptr, (void **)&job);) {
        if (job->started_ns <= time_ns) {
            record_job(tracker, job, time_ns);
            job->submitted_ns = job->started_ns = time_ns + 1;
        }
    }
    record_job(tracker, waiting, time_ns);
}

static void record_unfinished_jobs(struct job_tracker *tracker, GHashTable *jobs, pid_t tid,
                                   uint64_t time_ns)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, jobs);
    for (struct pool_job *job; g_hash_table_iter_next(&iterator, nullptr, (void **)&job);) {
        if (job->tid != tid)
            continue;
        if (job->started_ns || is_job_waiting(tracker, job, time_ns))
            record_job(tracker, job, time_ns);
        wakeup_table_release_slot(tracker->wakeups, job->slot);
        g_hash_table_iter_remove(&iterator);
    }
}

void job_tracker_end_loop(struct job_tracker *tracker, pid_t tid, uint64_t time_ns)
{
    record_unfinished_jobs(tracker, tracker->queued, tid, time_ns);
    record_unfinished_jobs(tracker, tracker->running, tid, time_ns);
}
