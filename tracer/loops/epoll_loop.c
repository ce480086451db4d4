#include "epoll_loop.h"

#include "common/abi/call_names.h"
#include "common/base/clock.h"
#include "loop_kind.h"
#include "tracer/os/proc.h"

#include <unistd.h>

/* A socket's role is the server's port, combined with these flags. */
enum {
    ROLE_LISTENER = 1 << 16,
    ROLE_OUTGOING = 1 << 17,
};

enum {
    MAX_TIMER_CALL_DISTANCE_BYTES = 32, /* from the probed call to that of the timer's callback */
};

struct socket_state {
    uint32_t role;
    uint32_t unread_count; /* arrivals */
    uint32_t consumed;     /* at the last arrival */
    uint32_t site;         /* plus 1; 0 until it is written to the trace */
};

struct epoll_loop {
    const struct process_context *process;
    struct stream *stream;
    bool owns_stream;
    int poll_fd;
    const struct loop_kind_ops *kind;
    int64_t clock_offset_ns; /* from the process's clock to the tracer's */
    GArray *sockets;         /* by descriptor */
    GHashTable *sites;       /* plus 1; by uprobe_kind, or by -1 - role */
    GHashTable *timer_sites; /* plus 1; by callback address */
};

static void add_event(struct epoll_loop *loop, struct event event)
{
    stream_add_kernel_event(loop->stream, event);
    loop->process->totals->events += word_get_event_count((enum word_kind)event.kind);
}

void epoll_loop_resume(struct epoll_loop *loop, pid_t tid, struct stream *stream, uint64_t time_ns)
{
    g_hash_table_remove_all(loop->sites);
    g_hash_table_remove_all(loop->timer_sites);
    for (guint fd = 0; fd < loop->sockets->len; fd++)
        g_array_index(loop->sockets, struct socket_state, fd).site = 0;
    loop->owns_stream = !stream;
    loop->stream =
        stream
            ?: process_context_open_stream(
                   loop->process, (struct loop_identity){.tid = tid, .kind = loop->kind->name});
    if (!stream)
        stream_add_loop_events(loop->stream, &(struct event){time_ns, .kind = EVENT_GAP}, 1);
}

struct epoll_loop *epoll_loop_new(const struct process_context *process, pid_t tid, int poll_fd,
                                  struct stream *stream, uint64_t time_ns)
{
    struct epoll_loop *loop = g_new(struct epoll_loop, 1);
    *loop = (struct epoll_loop){process,
                                .poll_fd = poll_fd,
                                .kind = loop_kind_find_by_instance(process->code, poll_fd),
                                .clock_offset_ns = proc_read_clock_offset_ns(getpid()) -
                                                   proc_read_clock_offset_ns(process->pid),
                                g_array_new(false, true, sizeof(struct socket_state)),
                                g_hash_table_new(nullptr, nullptr),
                                g_hash_table_new(nullptr, nullptr)};
    epoll_loop_resume(loop, tid, stream, time_ns);
    return loop;
}

void epoll_loop_suspend(struct epoll_loop *loop, enum event_kind end_kind, uint64_t time_ns)
{
    if (loop->owns_stream) {
        stream_add_loop_events(loop->stream, &(struct event){time_ns, .kind = end_kind}, 1);
        process_context_close_stream(loop->process, loop->stream);
    }
}

void epoll_loop_close(struct epoll_loop *loop, enum event_kind end_kind, uint64_t time_ns)
{
    epoll_loop_suspend(loop, end_kind, time_ns);
    g_array_unref(loop->sockets);
    g_hash_table_unref(loop->sites);
    g_hash_table_unref(loop->timer_sites);
    g_free(loop);
}

bool epoll_loop_has_agent(const struct epoll_loop *loop)
{
    return !loop->owns_stream;
}

int epoll_loop_get_poll_fd(const struct epoll_loop *loop)
{
    return loop->poll_fd;
}

struct stream *epoll_loop_get_stream(const struct epoll_loop *loop)
{
    return loop->stream;
}

struct stream *epoll_loop_steal_stream(struct epoll_loop *loop)
{
    struct stream *stream = loop->owns_stream ? loop->stream : nullptr;
    loop->owns_stream = false;
    return stream;
}

static uint32_t add_synthetic_site(struct epoll_loop *loop, void *key, const char *name,
                                   enum queue queue, enum source source)
{
    uint32_t frame = frame_table_intern_named(
        loop->process->frames, &(struct frame){(char *)name, .category = FRAME_LOOP});
    uint32_t site = loop_writer_add_site(stream_get_writer(loop->stream), queue, source, frame,
                                         frame_table_intern_unknown(loop->process->frames));
    g_hash_table_insert(loop->sites, key, GUINT_TO_POINTER(site + 1));
    return site;
}

static uint32_t intern_socket_site(struct epoll_loop *loop, uint32_t role)
{
    void *key = GINT_TO_POINTER(-1 - (int)role);
    uint32_t cached = GPOINTER_TO_UINT(g_hash_table_lookup(loop->sites, key));
    if (cached)
        return cached - 1;
    struct socket_call_name name =
        format_socket_call_name(role & ROLE_LISTENER, role & ROLE_OUTGOING, (uint16_t)role);
    return add_synthetic_site(loop, key, name.text, QUEUE_IO,
                              role & ROLE_LISTENER ? SOURCE_ACCEPT : SOURCE_READ);
}

static uint32_t intern_uprobe_site(struct epoll_loop *loop, enum uprobe_kind kind)
{
    static const struct {
        const char *name;
        enum queue queue;
        enum source source;
    } synthetic_sites[] = {
        [UPROBE_TIMERS] = {"timers", QUEUE_TIMERS},
        [UPROBE_CHECK] = {"check phase", QUEUE_IMMEDIATE},
        [UPROBE_BEGIN_WORK] = {POOL_JOB_NAME, QUEUE_IO, SOURCE_WORK},
        [UPROBE_BEGIN_FILE_WORK] = {FILE_JOB_NAME, QUEUE_IO, SOURCE_WORK},
        [UPROBE_BEGIN_LOOKUP] = {LOOKUP_JOB_NAME, QUEUE_IO, SOURCE_WORK},
        [UPROBE_END_WORK] = {POOL_JOB_NAME, QUEUE_IO, SOURCE_JOB},
    };
    uint32_t cached = GPOINTER_TO_UINT(g_hash_table_lookup(loop->sites, GINT_TO_POINTER(kind)));
    return cached ? cached - 1
                  : add_synthetic_site(loop, GINT_TO_POINTER(kind), synthetic_sites[kind].name,
                                       synthetic_sites[kind].queue, synthetic_sites[kind].source);
}

void epoll_loop_add_job(struct epoll_loop *loop, const struct pool_job *job, uint64_t until_ns)
{
    const struct event events[] = {
        {until_ns, .slot = SYNTHETIC_JOB_SLOT, .kind = EVENT_DUE},
        {job->started_ns, .slot = SYNTHETIC_JOB_SLOT, .site = intern_uprobe_site(loop, job->kind),
         EVENT_WORK},
        {job->submitted_ns, .slot = SYNTHETIC_JOB_SLOT, .stack = job->stack, EVENT_QUEUED},
    };
    stream_add_loop_events(loop->stream, events, G_N_ELEMENTS(events));
}

void epoll_loop_add_job_event(struct epoll_loop *loop, enum event_kind kind, uint32_t slot,
                              uint64_t time_ns)
{
    uint32_t site = event_has_site(kind) ? intern_uprobe_site(loop, UPROBE_END_WORK) : 0;
    add_event(loop, (struct event){time_ns, .slot = slot, .site = site, .kind = kind});
}

/* Returns the site plus 1, or 0 unless a shared loop library called the probed function. */
static uint32_t intern_timer_site(struct epoll_loop *loop, const struct uprobe_event *event)
{
    struct code_map *code = loop->process->code;
    const struct address_range *caller = address_ranges_find(code->ranges, event->caller);
    if (!caller || ((const struct module *)caller->item)->category != FRAME_LOOP)
        return 0;
    if (loop->kind->timer_dispatcher) /* a stripped library has no symbol for it */
        code->label = (struct code_label){event->caller, MAX_TIMER_CALL_DISTANCE_BYTES,
                                          loop->kind->timer_dispatcher};
    void *key = GSIZE_TO_POINTER(event->callback);
    if (!g_hash_table_contains(loop->timer_sites, key)) {
        struct frame_table *frames = loop->process->frames;
        uint32_t site = loop_writer_add_site(
            stream_get_writer(loop->stream), QUEUE_TIMERS, SOURCE_OTHER,
            frame_table_intern_address(frames, code, event->callback, ADDRESS_FUNCTION),
            frame_table_intern_unknown(frames));
        g_hash_table_insert(loop->timer_sites, key, GUINT_TO_POINTER(site + 1));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(loop->timer_sites, key));
}

static void process_phase_event(struct epoll_loop *loop, const struct uprobe_event *event,
                                int64_t offset_ns)
{
    bool is_timers = event->kind != UPROBE_CHECK;
    uint64_t time_ns = event->message.time_ns + offset_ns;
    uint32_t slot = is_timers ? SYNTHETIC_TIMERS_SLOT : SYNTHETIC_CHECK_SLOT;
    uint64_t due_ns = event->value * MS + loop->clock_offset_ns;
    uint32_t site = event->kind == UPROBE_TIMER ? intern_timer_site(loop, event)
                                                : intern_uprobe_site(loop, event->kind) + 1;
    if (!site)
        return;
    stream_advance_watermark(loop->stream, time_ns); /* EVENT_DUE must directly precede its call */
    if (is_timers && due_ns <= time_ns)
        stream_add_loop_events(loop->stream,
                               &(struct event){due_ns, .slot = slot, .kind = EVENT_DUE}, 1);
    add_event(loop, (struct event){time_ns, .slot = slot, .site = site - 1, EVENT_START,
                                   is_timers ? PHASE_TIMERS : PHASE_CHECK});
}

/* `fd` is below DESCRIPTOR_LIMIT. */
static struct socket_state *get_socket_state(struct epoll_loop *loop, uint32_t fd)
{
    if (fd >= loop->sockets->len)
        g_array_set_size(loop->sockets, fd + 1);
    return &g_array_index(loop->sockets, struct socket_state, fd);
}

static void update_socket_state(struct epoll_loop *loop, uint32_t fd, struct socket_state socket,
                                uint64_t time_ns)
{
    struct socket_state *cached = get_socket_state(loop, fd);
    socket.site = cached->site && cached->role == socket.role
                      ? cached->site
                      : intern_socket_site(loop, socket.role) + 1;
    if (cached->site != socket.site)
        add_event(loop, (struct event){time_ns, .fd = fd, .site = socket.site - 1, EVENT_SOCKET});
    *cached = socket;
}

static void process_arrival(struct epoll_loop *loop, const struct arrival_message *arrival,
                            uint64_t time_ns)
{
    uint32_t role = arrival->port | (arrival->is_listener ? ROLE_LISTENER : 0) |
                    (arrival->port && arrival->is_outgoing ? ROLE_OUTGOING : 0);
    if (!stream_is_first_unread(loop->stream, arrival))
        return;
    if (loop->owns_stream)
        update_socket_state(loop, arrival->fd,
                            (struct socket_state){role, arrival->backlog, arrival->consumed},
                            time_ns);
    stream_add_arrival(loop->stream, arrival, time_ns);
}

static void process_read(struct epoll_loop *loop, const struct read_message *read, uint64_t time_ns)
{
    if (read->fd >= DESCRIPTOR_LIMIT)
        return;
    struct socket_state *socket = get_socket_state(loop, read->fd);
    /* Data often arrives before its connection is accepted, and so without a MESSAGE_ARRIVAL. */
    if (read->accepted_port && !(socket->unread_count && socket->consumed == read->consumed)) {
        socket->site = 0;
        update_socket_state(loop, read->fd, (struct socket_state){read->accepted_port, 1}, time_ns);
    }
    if (!socket->unread_count)
        return;
    if (!socket->site) /* it arrived in an earlier trace */
        update_socket_state(loop, read->fd, *socket, time_ns);
    socket->unread_count--;
    add_event(loop, (struct event){time_ns, .fd = read->fd, .kind = EVENT_DESCRIPTOR});
    add_event(loop, (struct event){time_ns, .slot = get_synthetic_slot(read->fd),
                                   .site = socket->site - 1, EVENT_START, PHASE_POLL});
}

static void process_poll(struct epoll_loop *loop, const struct poll_message *poll,
                         int64_t offset_ns)
{
    uint64_t time_ns = poll->message.time_ns + offset_ns;
    add_event(loop,
              (struct event){poll->sleep_start_ns ? poll->sleep_start_ns + offset_ns : time_ns,
                             .kind = EVENT_SLEEP});
    add_event(loop, (struct event){time_ns, .kind = EVENT_WAKE});
    if (loop->owns_stream) /* one thread's messages are ordered, so none earlier can follow */
        stream_advance_watermark(loop->stream, time_ns);
}

static void record_dropped_polls(struct epoll_loop *loop, uint64_t time_ns)
{
    add_event(loop, (struct event){time_ns, .kind = EVENT_SLEEP});
    add_event(loop, (struct event){time_ns, .lost_count = 1, .kind = EVENT_GAP});
}

void epoll_loop_process_message(struct epoll_loop *loop, const struct message *message,
                                int64_t offset_ns)
{
    const struct off_cpu_message *interval = (const struct off_cpu_message *)message;
    if (message->kind == MESSAGE_POLL)
        process_poll(loop, (const struct poll_message *)message, offset_ns);
    else if (message->kind == MESSAGE_POLLS_DROPPED)
        record_dropped_polls(loop, message->time_ns + offset_ns);
    else if (message->kind == MESSAGE_READ && loop->owns_stream)
        process_read(loop, (const struct read_message *)message, message->time_ns + offset_ns);
    else if (message->kind == MESSAGE_ARRIVAL)
        process_arrival(loop, (const struct arrival_message *)message,
                        message->time_ns + offset_ns);
    else if (message->kind == MESSAGE_UPROBE && loop->owns_stream)
        process_phase_event(loop, (const struct uprobe_event *)message, offset_ns);
    else if (message->kind == MESSAGE_OFF_CPU && interval->kind == SWITCH_OUT_POLLING)
        add_event(loop, (struct event){interval->switched_out_ns + offset_ns, .kind = EVENT_SLEEP});
}

void epoll_loop_flush(struct epoll_loop *loop, uint64_t time_ns)
{
    if (!loop->owns_stream)
        return;
    stream_advance_watermark(loop->stream, time_ns);
    loop_writer_flush(stream_get_writer(loop->stream));
}
