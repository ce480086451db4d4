/*
 * The C library. Deliberately omitted: mutexes, which are usually held briefly; close and fstat;
 * and the printf family, puts, fflush and syslog, which programs use for logging.
 */
#include "apis.h"

#include <fcntl.h>
#include <netdb.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define TRANSFER(test, flags)                                                                      \
    .rule = LINT_RULE_BLOCKING_IO, .conditions = {{test, 1}, {UNLESS_FLAG, flags, MSG_DONTWAIT}}

const struct api libc_apis[] = {
    {"sleep usleep", .rule = LINT_RULE_SLEEP, .conditions = {{UNLESS_ZERO, 1}}},
    {"nanosleep clock_nanosleep thrd_sleep pause", .rule = LINT_RULE_SLEEP},

    {"open open64", .rule = LINT_RULE_FILE_IO, .effect = EFFECT_OPENS_FILE,
     .conditions = {{UNLESS_FLAG, 2, O_NONBLOCK}}},
    {"openat openat64", .rule = LINT_RULE_FILE_IO, .effect = EFFECT_OPENS_FILE,
     .conditions = {{UNLESS_FLAG, 3, O_NONBLOCK}}},
    {"creat creat64 fopen fopen64 freopen tmpfile mkstemp mkostemp mkstemps",
     .rule = LINT_RULE_FILE_IO, .effect = EFFECT_OPENS_FILE},
    {"fsync fdatasync sync syncfs sync_file_range msync pread pread64 preadv pwrite pwrite64 "
     "pwritev copy_file_range truncate ftruncate fallocate posix_fallocate stat stat64 lstat "
     "lstat64 fstatat statx statfs statvfs access faccessat realpath readlink readlinkat rename "
     "renameat unlink unlinkat remove link linkat symlink symlinkat mkdir mkdirat mkdtemp rmdir "
     "chmod chown utime utimes utimensat opendir readdir readdir64 scandir glob dlopen",
     .rule = LINT_RULE_FILE_IO},
    {"ftw nftw", .called_arguments = ARG(2), .rule = LINT_RULE_FILE_IO},
    {"fgetc getc fscanf vfscanf", .rule = LINT_RULE_FILE_IO,
     .conditions = {{UNLESS_NONBLOCKING, 1}}},
    {"fread fgets getline getdelim", .rule = LINT_RULE_FILE_IO,
     .conditions = {{UNLESS_NONBLOCKING, LAST_ARGUMENT}}},
    {"fwrite", .rule = LINT_RULE_FILE_IO, .conditions = {{IF_WRITES_BLOCK, 4}}},
    {"getchar scanf getpass", .rule = LINT_RULE_BLOCKING_IO},

    {"read readv", .rule = LINT_RULE_BLOCKING_IO, .conditions = {{IF_READS_BLOCK, 1}}},
    {"write writev sendfile connect", .rule = LINT_RULE_BLOCKING_IO,
     .conditions = {{IF_WRITES_BLOCK, 1}}},
    {"recv recvfrom", TRANSFER(IF_READS_BLOCK, 4)},
    {"recvmsg", TRANSFER(IF_READS_BLOCK, 3)},
    {"send sendto", TRANSFER(IF_WRITES_BLOCK, 4)},
    {"sendmsg", TRANSFER(IF_WRITES_BLOCK, 3)},
    {"accept accept4", .rule = LINT_RULE_BLOCKING_IO, .effect = EFFECT_ACCEPTS,
     .conditions = {{IF_READS_BLOCK, 1}}},
    {"socket", .effect = EFFECT_OPENS_SOCKET, .conditions = {{UNLESS_FLAG, 2, SOCK_NONBLOCK}}},
    {"socketpair", .effect = EFFECT_OPENS_PIPE, .operand_position = 4,
     .conditions = {{UNLESS_FLAG, 2, SOCK_NONBLOCK}}},
    {"pipe pipe2", .effect = EFFECT_OPENS_PIPE, .operand_position = 1,
     .conditions = {{UNLESS_FLAG, 2, O_NONBLOCK}}},
    {"eventfd timerfd_create", .effect = EFFECT_OPENS_PIPE,
     .conditions = {{UNLESS_FLAG, 2, O_NONBLOCK}}},
    {"fmemopen", .effect = EFFECT_OPENS_MEMORY},
    {"fcntl fcntl64", .effect = EFFECT_SETS_NONBLOCKING, .operand_position = 1,
     .conditions = {{IF_FLAG, 3, O_NONBLOCK}}},
    {"ioctl", .effect = EFFECT_SETS_NONBLOCKING, .operand_position = 1,
     .conditions = {{IF_FLAG, 2, FIONBIO}}},
    {"epoll_ctl", .effect = EFFECT_SETS_NONBLOCKING, .operand_position = 3},
    {"fileno fdopen dup", .effect = EFFECT_RETURNS_OPERAND, .operand_position = 1},

    {"getaddrinfo", .rule = LINT_RULE_NAME_LOOKUP,
     .conditions = {{UNLESS_ZERO, 1}, {UNLESS_NUMERIC_HOST, 3}}},
    {"getnameinfo", .rule = LINT_RULE_NAME_LOOKUP,
     .conditions = {{UNLESS_ZERO, 3}, {UNLESS_FLAG, 7, NI_NUMERICHOST}}},
    {"gethostbyname gethostbyname2 gethostbyname_r gethostbyname2_r gethostbyaddr gethostbyaddr_r "
     "res_query res_search res_nquery res_nsearch getpwnam getpwnam_r getpwuid getpwuid_r getgrnam "
     "getgrnam_r getgrgid getgrgid_r",
     .rule = LINT_RULE_NAME_LOOKUP},

    {"system pclose wait", .rule = LINT_RULE_CHILD_PROCESS},
    {"popen", .rule = LINT_RULE_CHILD_PROCESS, .effect = EFFECT_OPENS_FILE},
    {"wait3", .rule = LINT_RULE_CHILD_PROCESS, .conditions = {{UNLESS_FLAG, 2, WNOHANG}}},
    {"waitpid wait4", .rule = LINT_RULE_CHILD_PROCESS, .conditions = {{UNLESS_FLAG, 3, WNOHANG}}},
    {"waitid", .rule = LINT_RULE_CHILD_PROCESS, .conditions = {{UNLESS_FLAG, 4, WNOHANG}}},
    {"fork vfork forkpty", .effect = EFFECT_FORKS},
    {"exit _exit _Exit quick_exit", .effect = EFFECT_EXITS},

    {"pthread_join pthread_timedjoin_np pthread_cond_wait pthread_cond_timedwait "
     "pthread_cond_clockwait pthread_barrier_wait thrd_join cnd_wait cnd_timedwait sem_wait "
     "sem_timedwait sem_clockwait sigwait sigwaitinfo sigsuspend aio_suspend",
     .rule = LINT_RULE_WAIT},
    {"poll", .rule = LINT_RULE_WAIT, .conditions = {{UNLESS_ZERO, 3}}},
    {"epoll_wait epoll_pwait", .rule = LINT_RULE_WAIT, .conditions = {{UNLESS_ZERO, 4}}},
    {"ppoll", .rule = LINT_RULE_WAIT, .conditions = {{UNLESS_ZERO_TIMEOUT, 3}}},
    {"select pselect", .rule = LINT_RULE_WAIT, .conditions = {{UNLESS_ZERO_TIMEOUT, 5}}},
    {"flock", .rule = LINT_RULE_WAIT,
     .conditions = {{UNLESS_FLAG, 2, LOCK_NB}, {UNLESS_FLAG, 2, LOCK_UN}}},

    {"qsort qsort_r", .called_arguments = ARG(4)},
    {"bsearch lfind lsearch", .called_arguments = ARG(5)},
    {"pthread_once call_once twalk", .called_arguments = ARG(2)},
    {"malloc calloc", .effect = EFFECT_ALLOCATES},
    {"memcpy memmove", .effect = EFFECT_COPIES, .operand_position = 2},
    {nullptr},
};
