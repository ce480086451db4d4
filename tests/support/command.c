#include "command.h"

#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void prepare_child(void *unused)
{
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Kills the child's process group, so that a failed test leaves no process running. */
static void free_child(struct child *child)
{
    if (child->pid) {
        kill(-child->pid, SIGKILL);
        waitpid(child->pid, nullptr, 0);
    }
    if (child->in)
        fclose(child->in);
    fclose(child->out);
    g_free(child->err_path);
    g_free(child);
}

struct child *spawn_command(const char *format, ...)
{
    static int count;
    g_autofree char *line = g_strconcat("exec ", FORMAT_ARGUMENTS(format), nullptr);
    struct child *child = g_new0(struct child, 1);
    int in;
    int out;
    child->err_path = g_strdup_printf(".stderr-%d", count++);
    int err = open(child->err_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    cr_assert(g_spawn_async_with_pipes_and_fds(
        nullptr, (const char *[]){"/bin/sh", "-c", line, nullptr}, nullptr,
        G_SPAWN_DO_NOT_REAP_CHILD, prepare_child, nullptr, -1, -1, err, nullptr, nullptr, 0,
        &child->pid, &in, &out, nullptr, nullptr));
    close(err);
    child->in = fdopen(in, "w");
    child->out = fdopen(out, "r");
    setvbuf(child->in, nullptr, _IONBF, 0);
    return defer_free(child, (GDestroyNotify)free_child);
}

static const char *read_until(FILE *file, int delimiter)
{
    char *text = nullptr;
    ssize_t length = getdelim(&text, &(size_t){}, delimiter, file);
    defer_free(text, free);
    return length > 0 ? text : "";
}

const char *read_line(struct child *child)
{
    const char *line = read_until(child->out, '\n');
    cr_assert(*line, "the program ended early: %s", wait_for_exit(child).err);
    return line;
}

pid_t read_pid(struct child *child)
{
    pid_t pid = (pid_t)strtol(read_line(child), nullptr, 10);
    cr_assert_gt(pid, 0);
    return pid;
}

struct command_result wait_for_exit(struct child *child)
{
    int status;
    char *err;
    fclose(g_steal_pointer(&child->in));
    const char *out = read_until(child->out, '\0');
    cr_assert_eq(waitpid(child->pid, &status, 0), child->pid);
    child->pid = 0;
    cr_assert(g_file_get_contents(child->err_path, &err, nullptr, nullptr));
    return (struct command_result){WIFSIGNALED(status) ? 128 + WTERMSIG(status)
                                                       : WEXITSTATUS(status),
                                   out, defer_free(err, g_free)};
}

struct command_result expect_status(struct command_result result, int status)
{
    cr_assert_eq(result.status, status, "status %d, not %d:\n%s%s", result.status, status,
                 result.out, result.err);
    return result;
}

void compile_program(const char *compiler_and_flags, const char *source, const char *output)
{
    run_ok("%s -D_GNU_SOURCE '%s' $(pkg-config --cflags --libs loopscope) -o '%s'",
           compiler_and_flags, source, output);
}
