#include "reason_table.h"

#include "tracer/os/syscalls.h"

#include <arpa/inet.h>
#include <glib.h>
#include <sys/stat.h>
#include <sys/syscall.h>

struct reason_table {
    struct trace_writer *writer;
    GHashTable *ids; /* by all of a reason's fields, as one string */
};

struct reason_table *reason_table_new(struct trace_writer *writer)
{
    struct reason_table table = {writer,
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr)};
    return g_memdup2(&table, sizeof table);
}

void reason_table_free(struct reason_table *table)
{
    if (table)
        g_hash_table_unref(table->ids);
    g_free(table);
}

uint32_t reason_table_get(struct reason_table *table, struct off_cpu_reason reason)
{
    g_autofree char *key =
        g_strdup_printf("%d %s %u %s\n%s", reason.state, reason.syscall ?: "", reason.waker_tid,
                        reason.waker ?: "", reason.wait_target ?: "");
    void *id;
    if (!g_hash_table_lookup_extended(table->ids, key, nullptr, &id)) {
        id = GUINT_TO_POINTER(trace_writer_add_reason(table->writer, reason));
        g_hash_table_insert(table->ids, g_steal_pointer(&key), id);
    }
    return GPOINTER_TO_UINT(id);
}

uint32_t reason_table_get_plain(struct reason_table *table, enum off_cpu_state state)
{
    return reason_table_get(table, (struct off_cpu_reason){state});
}

/* Components are in reverse order. Without a final empty one, the path is truncated. */
static char *format_path(const struct wait_target *target)
{
    GString *path = g_string_new(nullptr);
    const char *end =
        target->path_components + MIN(target->path_components_size, sizeof target->path_components);
    for (const char *part = target->path_components; part < end;
         part += strnlen(part, end - part) + 1) {
        if (path->len)
            g_string_prepend_c(path, '/');
        g_string_prepend_len(path, part, (gssize)strnlen(part, end - part));
    }
    return g_string_free(path, false);
}

static char *describe_socket(const struct wait_target *target)
{
    char peer[INET6_ADDRSTRLEN];
    if (!inet_ntop(target->family, target->peer, peer, sizeof peer))
        return g_strdup_printf("%ssocket (descriptor %d)", target->family == AF_UNIX ? "Unix " : "",
                               target->fd);
    if (!target->peer_port)
        return g_strdup_printf("socket on port %u", target->local_port);
    bool is_v6 = target->family == AF_INET6;
    return g_strdup_printf("socket to %s%s%s:%u", is_v6 ? "[" : "", peer, is_v6 ? "]" : "",
                           ntohs(target->peer_port));
}

static char *describe_wait_target(const struct wait_target *target)
{
    if (!target || (target->fd < 0 && !target->path_components_size))
        return nullptr;
    if (S_ISSOCK(target->mode))
        return describe_socket(target);
    g_autofree char *path = format_path(target);
    if (S_ISFIFO(target->mode))
        return *path ? g_strconcat("pipe ", path, nullptr)
                     : g_strdup_printf("pipe (descriptor %d)", target->fd);
    if (g_str_equal(path, "[eventpoll]"))
        return g_strdup_printf("another epoll instance (descriptor %d)", target->fd);
    if (*path == '[') /* such as [eventfd] */
        return g_strdup_printf("%s (descriptor %d)", path, target->fd);
    return g_strconcat(S_ISCHR(target->mode) ? "device " : "file ", path, nullptr);
}

/* A timer interrupt is attributed to the thread that it interrupted, so check its syscall. */
static bool is_waker_the_cause(const struct off_cpu_message *sleep, enum syscall_wait_kind wait)
{
    if (!sleep->waker_tid || wait == WAITS_FOR_IO)
        return false;
    if (wait == WAITS_FOR_CHILD)
        return sleep->waker_was_exiting || sleep->waker_syscall == SYS_execve;
    return sleep->waker_was_exiting || sleep->waker_syscall == SYS_close ||
           get_syscall_info(sleep->waker_syscall)->wait_kind == WAITS_FOR_LOCK;
}

static char *describe_child(const struct off_cpu_message *sleep, const char *name)
{
    if (name)
        return g_strdup_printf(CHILD_PROCESS_TARGET " %s", name);
    if (sleep->syscall == SYS_wait4 && (pid_t)sleep->first_argument > 0)
        return g_strdup_printf(CHILD_PROCESS_TARGET " %d", (pid_t)sleep->first_argument);
    return g_strdup(CHILD_PROCESS_TARGET);
}

uint32_t reason_table_get_sleep(struct reason_table *table, const struct off_cpu_message *sleep,
                                const struct wait_target *target)
{
    const struct syscall_info *call = get_syscall_info(sleep->syscall);
    if (sleep->syscall < 0)
        return reason_table_get(
            table, (struct off_cpu_reason){OFF_CPU_ASLEEP, .wait_target = "page fault"});
    g_autofree char *name =
        call->name ? g_strdup(call->name) : g_strdup_printf("syscall_%d", sleep->syscall);
    g_autofree char *waker = is_waker_the_cause(sleep, call->wait_kind)
                                 ? g_strndup(sleep->waker_name, sizeof sleep->waker_name)
                                 : nullptr;
    g_autofree char *object = call->wait_kind == WAITS_FOR_CHILD ? describe_child(sleep, waker)
                                                                 : describe_wait_target(target);
    if (call->wait_kind != WAITS_FOR_LOCK)
        return reason_table_get(table, (struct off_cpu_reason){OFF_CPU_ASLEEP, name, object});
    return reason_table_get(table, (struct off_cpu_reason){OFF_CPU_LOCKED, name, object, waker,
                                                           waker ? sleep->waker_tid : 0});
}
