/*
 * In a saturation interval, there is always a job that is queued for longer than the threshold. A
 * job is recorded only when it ends, so the jobs that occupied the workers appear both before and
 * after those that they delayed. Worker time is therefore added only after RECENT_JOBS more jobs.
 */
#include "saturation_detector.h"

#include "analyzer/model/percent.h"
#include "analyzer/model/stacks.h"
#include "common/base/compare.h"

enum {
    RECENT_JOBS = 2048, /* twice the largest pool */
    MAX_OPEN_INTERVALS = 4096,
    RETAINED_STOPS = 1024,
    MIN_WORKER_BUSY_PERCENT = 50,
};

/* The jobs of one site and stack in an interval. The first three fields are the key. */
struct job_group {
    uint32_t site;
    uint32_t work_site;
    uint32_t stack;
    uint64_t worker_ns;
    struct delay delay;
};

struct saturation_interval {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t longest_wait_ns;
    bool is_ongoing;
    GHashTable *groups; /* a set */
};

struct saturation_detector {
    const struct loop_context *context;
    GQueue intervals;    /* in time order */
    GArray *recent_jobs; /* struct job: a ring */
    uint64_t job_count;
    GArray *unfinished_jobs; /* struct job, all as of one timestamp */
    GArray *stops;           /* of the process, in time order */
};

struct saturation_detector *saturation_detector_new(const struct loop_context *context)
{
    struct saturation_detector detector = {
        context, .recent_jobs = g_array_new(false, false, sizeof(struct job)),
        .unfinished_jobs = g_array_new(false, false, sizeof(struct job)),
        .stops = g_array_new(false, false, sizeof(struct time_range))};
    return g_memdup2(&detector, sizeof detector);
}

static guint hash_job_group(const void *key)
{
    const struct job_group *group = key;
    return (group->site * 31 + group->work_site) * 31 + group->stack;
}

static gboolean are_job_groups_equal(const void *a, const void *b)
{
    return memcmp(a, b, G_STRUCT_OFFSET(struct job_group, stack) + sizeof(uint32_t)) == 0;
}

static GHashTable *create_group_set(void)
{
    return g_hash_table_new_full(hash_job_group, are_job_groups_equal, g_free, nullptr);
}

static void copy_job_group(void *group, void *unused, void *groups)
{
    g_hash_table_add(groups, g_memdup2(group, sizeof(struct job_group)));
}

struct saturation_detector *saturation_detector_copy(const struct saturation_detector *detector,
                                                     const struct loop_context *context)
{
    struct saturation_detector copy = {context, .recent_jobs = g_array_copy(detector->recent_jobs),
                                       detector->job_count, g_array_copy(detector->unfinished_jobs),
                                       g_array_copy(detector->stops)};
    for (const GList *link = detector->intervals.head; link; link = link->next) {
        struct saturation_interval interval = *(const struct saturation_interval *)link->data;
        GHashTable *groups = interval.groups;
        g_hash_table_foreach(groups, copy_job_group, interval.groups = create_group_set());
        g_queue_push_tail(&copy.intervals, g_memdup2(&interval, sizeof interval));
    }
    return g_memdup2(&copy, sizeof copy);
}

bool saturation_detector_has_open_work(const struct saturation_detector *detector)
{
    return detector->intervals.length > 0 || detector->unfinished_jobs->len > 0;
}

static struct job_group *get_job_group(struct saturation_interval *interval, const struct job *job)
{
    struct job_group key = {job->site, job->work_site, job->stack};
    struct job_group *group = g_hash_table_lookup(interval->groups, &key);
    if (!group)
        g_hash_table_add(interval->groups, group = g_memdup2(&key, sizeof key));
    return group;
}

void saturation_detector_process_sample(struct saturation_detector *detector,
                                        const struct thread_sample *sample)
{
    if (!sample->reason || sample->reason->state != OFF_CPU_STOPPED)
        return;
    if (detector->stops->len >= 2 * RETAINED_STOPS)
        g_array_remove_range(detector->stops, 0, RETAINED_STOPS);
    g_array_append_vals(detector->stops, &(struct time_range){sample->start_ns, sample->end_ns}, 1);
}

/* Returns the length of the range, less the time in which the process was stopped. */
static uint64_t compute_running_ns(const struct saturation_detector *detector, uint64_t from_ns,
                                   uint64_t to_ns)
{
    const struct time_range *stops = (const struct time_range *)detector->stops->data;
    uint64_t running_ns = to_ns - from_ns;
    for (guint i = detector->stops->len; i-- > 0 && stops[i].end_ns > from_ns;)
        running_ns -= time_range_get_length(
            time_range_intersect(stops[i], (struct time_range){from_ns, to_ns}));
    return running_ns;
}

static void add_worker_time(struct saturation_detector *detector, const struct job *job)
{
    for (GList *link = detector->intervals.tail; link; link = link->prev) {
        struct saturation_interval *interval = link->data;
        uint64_t from_ns = MAX(job->began_ns, interval->start_ns);
        uint64_t to_ns = MIN(job->ended_ns, interval->end_ns);
        if (interval->end_ns <= job->began_ns)
            return;
        if (from_ns < to_ns)
            get_job_group(interval, job)->worker_ns += compute_running_ns(detector, from_ns, to_ns);
    }
}

/* A library's own work, such as a file read, is attributed to the line that requested it. */
static const struct frame *get_work_frame(const struct loop_context *context,
                                          const struct job_group *group)
{
    const struct site *site = trace_loop_get_site(context->loop, group->work_site);
    const struct frame *work = trace_get_frame(context->trace, site->callback);
    if (frame_is_synthetic(work))
        return stack_find_cause_frame(context->trace, group->stack) ?: work;
    return work->category == FRAME_USER ? work : trace_get_frame(context->trace, site->scheduler);
}

static int compare_by_worker_time(const void *a, const void *b)
{
    const struct job_group *first = a;
    const struct job_group *second = b;
    int order = compare_descending(first->worker_ns, second->worker_ns);
    return order ? order : compare_ascending(first->site, second->site);
}

/* Moves the worker time of all groups with the same work function to the first of them. */
static void merge_groups_by_function(const struct loop_context *context, GList *groups)
{
    g_autoptr(GHashTable) first_groups = frame_create_function_map(nullptr);
    for (GList *link = groups; link; link = link->next) {
        struct job_group *group = link->data;
        void *function = (void *)get_work_frame(context, group);
        struct job_group *first = g_hash_table_lookup(first_groups, function);
        if (!first) {
            g_hash_table_insert(first_groups, function, group);
            continue;
        }
        first->worker_ns += group->worker_ns;
        group->worker_ns = 0;
    }
}

static void report_interval(const struct saturation_detector *detector,
                            const struct saturation_interval *interval)
{
    const struct loop_context *context = detector->context;
    g_autoptr(GList) groups =
        g_list_sort(g_hash_table_get_values(interval->groups), compare_by_worker_time);
    merge_groups_by_function(context, groups);
    groups = g_list_sort(groups, compare_by_worker_time);
    const struct job_group *top = groups->data;
    struct diagnosis diagnosis = {FINDING_POOL_SATURATION,
                                  context->callbacks[top->site],
                                  context->callbacks[top->site]->frame,
                                  get_work_frame(context, top),
                                  .stack = top->stack,
                                  .length_ns = interval->longest_wait_ns,
                                  .phase = PHASE_POLL,
                                  .is_ongoing = interval->is_ongoing};
    uint64_t worker_ns = 0;
    for (const GList *link = groups; link; link = link->next) {
        const struct job_group *group = link->data;
        worker_ns += group->worker_ns;
        function_times_insert(
            diagnosis.function_times,
            (struct function_time){get_work_frame(context, group), group->worker_ns});
    }
    /* If the workers were mostly idle, the delay had a cause other than saturation. */
    if (worker_ns / MAX(context->loop->worker_count, 1) <
        scale_by_percent(compute_running_ns(detector, interval->start_ns, interval->end_ns),
                         MIN_WORKER_BUSY_PERCENT))
        return;
    struct finding *finding =
        loop_context_report_stall(context, &diagnosis, interval->start_ns, interval->end_ns);
    for (const GList *link = groups; link; link = link->next) {
        const struct job_group *group = link->data;
        if (group->delay.count)
            finding_add_delay(finding, context->callbacks[group->site], group->delay);
    }
}

static void drop_oldest_interval(struct saturation_detector *detector)
{
    g_autofree struct saturation_interval *interval = g_queue_pop_head(&detector->intervals);
    g_hash_table_unref(interval->groups);
}

static void close_oldest_interval(struct saturation_detector *detector)
{
    report_interval(detector, g_queue_peek_head(&detector->intervals));
    drop_oldest_interval(detector);
}

void saturation_detector_evict_until(struct saturation_detector *detector, uint64_t until_ns)
{
    for (const struct saturation_interval *oldest;
         (oldest = g_queue_peek_head(&detector->intervals)) && oldest->end_ns <= until_ns;)
        drop_oldest_interval(detector);
}

/* Jobs begin in FIFO order, so the search starts at the most recent interval. */
static struct saturation_interval *find_or_create_interval(struct saturation_detector *detector,
                                                           uint64_t start_ns, uint64_t end_ns)
{
    GList *link = detector->intervals.tail;
    while (link && ((struct saturation_interval *)link->data)->start_ns > end_ns)
        link = link->prev;
    if (link && ((struct saturation_interval *)link->data)->end_ns >= start_ns)
        return link->data;
    struct saturation_interval *interval = g_new(struct saturation_interval, 1);
    *interval = (struct saturation_interval){start_ns, end_ns, .groups = create_group_set()};
    g_queue_insert_after(&detector->intervals, link, interval);
    return interval;
}

static void add_queue_delay(struct saturation_detector *detector, const struct job *job,
                            uint64_t until_ns)
{
    uint64_t wait_ns = compute_running_ns(detector, job->scheduled_ns, until_ns);
    if (!job->scheduled_ns || wait_ns < detector->context->threshold_ns)
        return;
    struct saturation_interval *interval =
        find_or_create_interval(detector, job->scheduled_ns, until_ns);
    interval->start_ns = MIN(interval->start_ns, job->scheduled_ns);
    interval->end_ns = MAX(interval->end_ns, until_ns);
    interval->longest_wait_ns = MAX(interval->longest_wait_ns, wait_ns);
    interval->is_ongoing |= !job->began_ns;
    delay_merge(&get_job_group(interval, job)->delay, (struct delay){1, wait_ns, wait_ns});
    if (detector->intervals.length > MAX_OPEN_INTERVALS)
        close_oldest_interval(detector);
}

/* A list of unfinished jobs is valid until a later list is recorded or a job begins. */
static bool supersedes_unfinished_jobs(const struct job *job, const struct job *unfinished)
{
    return job->began_ns ? job->began_ns >= unfinished->ended_ns
                         : job->ended_ns > unfinished->ended_ns;
}

void saturation_detector_process_job(struct saturation_detector *detector, const struct job *job)
{
    if (detector->unfinished_jobs->len &&
        supersedes_unfinished_jobs(job, (const struct job *)detector->unfinished_jobs->data))
        g_array_set_size(detector->unfinished_jobs, 0);
    if (!job->began_ns) {
        g_array_append_val(detector->unfinished_jobs, *job);
        return;
    }
    add_queue_delay(detector, job, job->began_ns);
    if (detector->recent_jobs->len < RECENT_JOBS) {
        g_array_append_val(detector->recent_jobs, *job);
        return;
    }
    struct job *oldest =
        &g_array_index(detector->recent_jobs, struct job, detector->job_count++ % RECENT_JOBS);
    add_worker_time(detector, oldest);
    *oldest = *job;
}

static int compare_by_scheduled_time(const void *a, const void *b)
{
    return compare_ascending(((const struct job *)a)->scheduled_ns,
                             ((const struct job *)b)->scheduled_ns);
}

/*
 * Of the unfinished jobs, the oldest are assumed to occupy the workers and the rest to be queued.
 */
static void process_unfinished_jobs(struct saturation_detector *detector)
{
    g_array_sort(detector->unfinished_jobs, compare_by_scheduled_time);
    for (guint i = 0; i < detector->unfinished_jobs->len; i++) {
        struct job job = g_array_index(detector->unfinished_jobs, struct job, i);
        if (i >= detector->context->loop->worker_count) {
            add_queue_delay(detector, &job, job.ended_ns);
        } else {
            job.began_ns = job.scheduled_ns;
            g_array_append_val(detector->recent_jobs, job);
        }
    }
}

void saturation_detector_finish(struct saturation_detector *detector)
{
    process_unfinished_jobs(detector);
    for (guint i = 0; i < detector->recent_jobs->len; i++)
        add_worker_time(detector, &g_array_index(detector->recent_jobs, struct job, i));
    while (detector->intervals.length)
        close_oldest_interval(detector);
    g_array_unref(detector->recent_jobs);
    g_array_unref(detector->unfinished_jobs);
    g_array_unref(detector->stops);
    g_free(detector);
}
