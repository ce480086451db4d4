#include "polling.h"

#include "common/abi/batch.h"
#include "support.h"

constexpr uint64_t poll_timeout_ns = 60 * SECOND;
constexpr uint64_t min_poll_interval_ns = MS;
constexpr uint64_t max_poll_interval_ns = 100 * MS;

bool sleep_before_retry(uint64_t start_ns)
{
    uint64_t elapsed_ns = clock_now_ns() - start_ns;
    g_usleep(CLAMP(elapsed_ns / 10, min_poll_interval_ns, max_poll_interval_ns) / US);
    return elapsed_ns < poll_timeout_ns;
}

void wait_until(const char *format, ...)
{
    const char *command = FORMAT_ARGUMENTS(format);
    POLL_UNTIL(run_command("%s", command).status == 0, "timed out waiting for: %s", command);
}

void wait_for_wait_channel(pid_t pid, const char *pattern)
{
    const char *path = FORMAT("/proc/%d/wchan", pid);
    POLL_UNTIL(g_regex_match_simple(pattern, read_file(path), 0, 0),
               "%s is '%s', which does not match '%s'", path, read_file(path), pattern);
}

static long count_sleeps(pid_t pid)
{
    const char *key = "\nvoluntary_ctxt_switches:";
    const char *status = read_file(FORMAT("/proc/%d/status", pid));
    return strtol(strstr(status, key) + strlen(key), nullptr, 10);
}

/* The first sleep can end an iteration that was already running. */
void wait_for_iteration(pid_t pid)
{
    long expected = count_sleeps(pid) + 2;
    POLL_UNTIL(count_sleeps(pid) >= expected, "process %d does not wake up", pid);
}

static pid_t find_child(pid_t parent, unsigned index)
{
    char *list = (char *)read_file(FORMAT("/proc/%1$d/task/%1$d/children", parent));
    while (index-- > 0)
        strtol(list, &list, 10);
    return (pid_t)strtol(list, nullptr, 10);
}

pid_t wait_for_child(pid_t parent, unsigned index)
{
    POLL_UNTIL(find_child(parent, index), "process %d has no child %u", parent, index);
    return find_child(parent, index);
}

bool is_emitting_events(pid_t pid)
{
    struct command_result result =
        run_command("od -An -j%1$zu -N8 -tu8 /proc/%2$d/map_files/"
                    "$(awk '/memfd:loopscope/ {print $1}' /proc/%2$d/maps)",
                    offsetof(struct batch_header, used_words), pid);
    return strtol(result.out, nullptr, 10) > 0;
}

void wait_for_events(pid_t pid)
{
    POLL_UNTIL(is_emitting_events(pid), "process %d emits no events", pid);
}
