#include "signal_source.h"

#include <sys/signalfd.h>
#include <unistd.h>

void signal_source_open(struct signal_source *source, const int *extra_signals)
{
    sigset_t signals;
    struct sigaction hangup;
    sigemptyset(&signals);
    while (*extra_signals)
        sigaddset(&signals, *extra_signals++);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGQUIT);
    if (sigaction(SIGHUP, nullptr, &hangup) == 0 &&
        hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaddset(&signals, SIGHUP);
    source->fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    pthread_sigmask(SIG_BLOCK, &signals, &source->saved_mask);
}

struct received_signal signal_source_read(const struct signal_source *source)
{
    struct signalfd_siginfo info;
    if (read(source->fd, &info, sizeof info) != sizeof info)
        return (struct received_signal){};
    return (struct received_signal){(int)info.ssi_signo, info.ssi_code == SI_KERNEL};
}

void signal_source_close(struct signal_source *source)
{
    while (signal_source_read(source).signal) /* discard pending signals */
        ;
    close(source->fd);
    pthread_sigmask(SIG_SETMASK, &source->saved_mask, nullptr);
}
