#include "syscalls.h"

#include <sys/syscall.h>

#define PLAIN(name) [SYS_##name] = {#name}
#define ON(subject, name) [SYS_##name] = {#name, WAIT_TARGET_##subject}
#define LOCK(subject, name) [SYS_##name] = {#name, WAIT_TARGET_##subject, WAITS_FOR_LOCK}
#define CHILD(name) [SYS_##name] = {#name, WAIT_TARGET_NONE, WAITS_FOR_CHILD}

/* clang-format off */
static const struct syscall_info syscall_table[SYSCALL_LIMIT] = {
    ON(INPUT, read), ON(INPUT, readv), ON(DESCRIPTOR, pread64), ON(DESCRIPTOR, preadv),
    ON(DESCRIPTOR, write), ON(DESCRIPTOR, writev), ON(DESCRIPTOR, pwrite64), ON(DESCRIPTOR, pwritev),
    ON(DESCRIPTOR, preadv2), ON(DESCRIPTOR, pwritev2), ON(DESCRIPTOR, copy_file_range),
    ON(DESCRIPTOR, sendfile), ON(DESCRIPTOR, splice), ON(DESCRIPTOR, ioctl),
    ON(DESCRIPTOR, fsync), ON(DESCRIPTOR, fdatasync), ON(DESCRIPTOR, syncfs),
    ON(DESCRIPTOR, sync_file_range), ON(DESCRIPTOR, ftruncate), ON(DESCRIPTOR, fallocate),
    ON(DESCRIPTOR, fstat), ON(DESCRIPTOR, getdents64), ON(DESCRIPTOR, lseek),
    ON(DESCRIPTOR, connect), ON(LISTENER, accept), ON(LISTENER, accept4),
    ON(INPUT, recvfrom), ON(INPUT, recvmsg), ON(INPUT, recvmmsg),
    ON(DESCRIPTOR, sendto), ON(DESCRIPTOR, sendmsg), ON(DESCRIPTOR, sendmmsg),
    ON(EPOLL, epoll_pwait), ON(EPOLL, epoll_pwait2), ON(POLL_ARRAY, ppoll),
    ON(SECOND_PATH, openat), ON(SECOND_PATH, openat2), ON(SECOND_PATH, newfstatat),
    ON(SECOND_PATH, statx), ON(SECOND_PATH, unlinkat), ON(SECOND_PATH, renameat),
    ON(SECOND_PATH, renameat2), ON(SECOND_PATH, mkdirat), ON(SECOND_PATH, faccessat),
    ON(SECOND_PATH, readlinkat), ON(FIRST_PATH, truncate), ON(FIRST_PATH, statfs),
    ON(FIRST_PATH, execve),
    LOCK(NONE, futex), LOCK(NONE, semop), LOCK(NONE, semtimedop),
    LOCK(DESCRIPTOR, flock), LOCK(DESCRIPTOR, fcntl),
    CHILD(wait4), CHILD(waitid), CHILD(clone), CHILD(clone3),
    PLAIN(nanosleep), PLAIN(clock_nanosleep), PLAIN(restart_syscall), PLAIN(pselect6),
    PLAIN(rt_sigsuspend), PLAIN(rt_sigtimedwait), PLAIN(close), PLAIN(sync), PLAIN(msync),
    PLAIN(mmap), PLAIN(munmap), PLAIN(mprotect), PLAIN(madvise), PLAIN(mlock), PLAIN(brk),
    PLAIN(io_uring_enter), PLAIN(io_getevents), PLAIN(getrandom), PLAIN(socket), PLAIN(bind),
    PLAIN(msgrcv), PLAIN(msgsnd), PLAIN(mq_timedreceive), PLAIN(mq_timedsend), PLAIN(epoll_ctl),
#ifdef __x86_64__ /* newer architectures have only the general forms of these */
    ON(EPOLL, epoll_wait), ON(POLL_ARRAY, poll), ON(FIRST_PATH, open), ON(FIRST_PATH, stat),
    ON(FIRST_PATH, lstat), ON(FIRST_PATH, unlink), ON(FIRST_PATH, rename), ON(FIRST_PATH, mkdir),
    ON(FIRST_PATH, rmdir), ON(FIRST_PATH, access), ON(FIRST_PATH, readlink),
    CHILD(vfork), PLAIN(select), PLAIN(pause),
#endif
};
/* clang-format on */

const struct syscall_info *get_syscall_info(int number)
{
    static const struct syscall_info unknown;
    return number >= 0 && number < SYSCALL_LIMIT ? &syscall_table[number] : &unknown;
}
