#include "launch.h"

#include "common/abi/batch.h"
#include "sudo_user.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* `socket` is close-on-exec, so end of file tells the parent that exec succeeded. */
static G_NORETURN void run_child(int socket, const struct launch_options *options)
{
    char server_name[128] = "";
    if (TEMP_FAILURE_RETRY(read(socket, server_name, sizeof server_name - 1)) > 0) {
        if (*server_name)
            g_setenv(BATCH_SERVER_VARIABLE, server_name, true);
        else
            g_unsetenv(BATCH_SERVER_VARIABLE); /* or loops would connect to an outer tracer */
        if (drop_privileges()) {
            options->prepare_environment(options);
            execvp(options->command[0], options->command);
        }
        int error_number = errno;
        send(socket, &error_number, sizeof error_number, MSG_NOSIGNAL);
    }
    _exit(127);
}

bool launch_prepare(struct launch *launch, const struct launch_options *options, GError **error)
{
    char **command = options->command;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return set_errno_error(error, FAILURE_TRACING, "cannot start %s", command[0]);
    pid_t pid = fork();
    if (pid == 0) {
        close(sockets[0]);
        run_child(sockets[1], options);
    }
    close(sockets[1]);
    if (pid < 0) {
        close(sockets[0]);
        return set_errno_error(error, FAILURE_TRACING, "cannot start %s", command[0]);
    }
    signal(SIGCHLD, SIG_DFL); /* with SIG_IGN, the child's exit status is discarded */
    *launch = (struct launch){pid, sockets[0], command[0]};
    return true;
}

bool launch_start(struct launch *launch, const char *server_name, GError **error)
{
    int error_number = 0;
    send(launch->socket, server_name, strlen(server_name) + 1, MSG_NOSIGNAL);
    if (TEMP_FAILURE_RETRY(read(launch->socket, &error_number, sizeof error_number)) <= 0)
        return true;
    errno = error_number;
    return set_errno_error(error, FAILURE_INPUT, "cannot run %s", launch->name);
}

bool launch_reap_children(struct launch *launch)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == launch->pid && !launch->has_exited) {
            launch->has_exited = true;
            launch->status = status;
        }
    }
    return pid == 0;
}

int launch_wait_for_exit(struct launch *launch)
{
    close(launch->socket);
    if (!launch->has_exited)
        TEMP_FAILURE_RETRY(waitpid(launch->pid, &launch->status, 0));
    int status = launch->status;
    launch->pid = 0;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
