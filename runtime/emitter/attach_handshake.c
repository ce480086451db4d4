/*
 * A tracer cannot know which file holds the runtime until the program has loaded it, and by then
 * the first callbacks would have run. So the runtime requests the attach, without an environment
 * variable, descriptor or socket, which works through any wrapper and in any namespace.
 *
 * The request is a system call with no effect. The reply is a signal from eBPF, not from the
 * tracer's process, so if the tracer dies the replies stop and the program continues.
 */
#include "attach_handshake.h"

#include "clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static_assert(ATTACH_PENDING_SIGNAL == SIGURG, "the reply must be ignored by default");

constexpr uint64_t ATTACH_TIMEOUT_NS = 5000000000; /* in case the tracer is stopped */
constexpr uint64_t MIN_RETRY_DELAY_NS = 100000;

static bool send_attach_request(const struct attach_request *request)
{
    union {
        struct attach_request request;
        siginfo_t result;
    } argument = {*request};
    sigset_t reply_signals;
    sigset_t saved_mask;
    sigset_t pending;
    sigemptyset(&reply_signals);
    sigaddset(&reply_signals, ATTACH_PENDING_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &reply_signals, &saved_mask);
    sigpending(&pending);

    bool is_attach_pending = false;
    if (!sigismember(&pending, ATTACH_PENDING_SIGNAL)) { /* a pending one belongs to the program */
        waitid(P_PID, gettid(), &argument.result, WEXITED | WNOHANG | WNOWAIT);
        is_attach_pending =
            sigtimedwait(&reply_signals, nullptr, &(struct timespec){}) == ATTACH_PENDING_SIGNAL;
    }
    pthread_sigmask(SIG_SETMASK, &saved_mask, nullptr);
    return is_attach_pending;
}

void ls__wait_for_attach(const struct loop_registration *registration)
{
    int saved_errno = errno;
    struct attach_request request = {ATTACH_REQUEST_MAGIC, ls__get_time_ns(), *registration};
    /* The retry delay grows, or hundreds of new loops would starve the tracer of CPU time. */
    while (send_attach_request(&request) && request.magic == ATTACH_REQUEST_MAGIC) {
        uint64_t waited_ns = ls__get_time_ns() - request.request_id;
        if (waited_ns >= ATTACH_TIMEOUT_NS)
            request.magic = LAST_ATTACH_REQUEST_MAGIC;
        else
            nanosleep(&(struct timespec){.tv_nsec = (long)(MIN_RETRY_DELAY_NS + waited_ns / 16)},
                      nullptr);
    }
    errno = saved_errno;
}
