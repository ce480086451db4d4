/* One callback blocks while a timer is pending, and reports the duration as "blocked". */
#include "fixture.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>

static ls_callback blocker;
static long long block_start_ns;
static char block[1 << 17]; /* more than a pipe holds */
static int peer_fd;

static void delayed_timer(ls_loop *loop, void *arg)
{
}

static void begin_block(ls_loop *loop)
{
    block_start_ns = get_now_ns();
    ls_set_timeout(loop, delayed_timer, nullptr, 10);
}

static void end_block(void)
{
    report_value("blocked", get_now_ns() - block_start_ns);
}

static void compute(ls_loop *loop, void *arg)
{
    begin_block(loop);
    SPIN_MS(80); /* computes */
    end_block();
}

static NOINLINE void parse(void)
{
    SPIN_MS(30);
}

static void compute_and_sleep(ls_loop *loop, void *arg)
{
    begin_block(loop);
    parse();
    long long parsed_ns = get_now_ns();
    usleep(70000); /* the larger part */
    report_value("asleep", get_now_ns() - parsed_ns);
    end_block();
}

static void *drain_after_delay(void *unused)
{
    static char sink[sizeof block];
    usleep(80000);
    while (read(peer_fd, sink, sizeof sink) > 0)
        continue;
    return nullptr;
}

static void write_log(ls_loop *loop, void *arg)
{
    begin_block(loop);
    CHECK(mkfifo("app.log", 0600) == 0);
    int log = open("app.log", O_RDWR);
    peer_fd = open("app.log", O_RDONLY);
    start_thread(drain_after_delay);
    CHECK(write(log, block, sizeof block) > 0); /* logs */
    end_block();
}

static void fill_pipe(ls_loop *loop, void *arg)
{
    int fds[2];
    begin_block(loop);
    CHECK(pipe(fds) == 0);
    peer_fd = fds[0];
    start_thread(drain_after_delay);
    CHECK(write(fds[1], block, sizeof block) > 0); /* fills */
    report_value("fd", fds[1]);
    end_block();
}

static void *reply_after_delay(void *unused)
{
    usleep(80000);
    CHECK(write(peer_fd, "x", 1) == 1);
    return nullptr;
}

static void query_database(ls_loop *loop, void *arg)
{
    int port;
    begin_block(loop);
    int listener = listen_on_loopback(&port);
    int database = connect_to_loopback(port);
    peer_fd = accept(listener, nullptr, nullptr);
    start_thread(reply_after_delay);
    CHECK(read(database, block, 1) == 1); /* queries */
    report_value("port", port);
    end_block();
}

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t lock_barrier;

static void *hold_table_lock(void *unused)
{
    pthread_setname_np(pthread_self(), "compactor");
    report_value("holder", gettid());
    pthread_mutex_lock(&table_lock);
    pthread_barrier_wait(&lock_barrier);
    usleep(80000);
    pthread_mutex_unlock(&table_lock);
    return nullptr;
}

static void lock_table(ls_loop *loop, void *arg)
{
    begin_block(loop);
    pthread_barrier_init(&lock_barrier, nullptr, 2);
    start_thread(hold_table_lock);
    pthread_barrier_wait(&lock_barrier);
    pthread_mutex_lock(&table_lock); /* locks */
    end_block();
}

static void *unlock_after_delay(void *unused)
{
    pthread_setname_np(pthread_self(), "backup");
    usleep(80000);
    flock(peer_fd, LOCK_UN);
    return nullptr;
}

static void lock_file(ls_loop *loop, void *arg)
{
    begin_block(loop);
    peer_fd = open("data.db", O_RDWR | O_CREAT, 0600);
    flock(peer_fd, LOCK_EX);
    start_thread(unlock_after_delay);
    flock(open("data.db", O_RDWR), LOCK_EX); /* takes the file */
    end_block();
}

static void run_shell(ls_loop *loop, void *arg)
{
    begin_block(loop);
    /* NOLINTNEXTLINE(bugprone-command-processor): the blocking call under test */
    CHECK(system("exec sleep 0.08") == 0); /* shells out */
    end_block();
}

static void read_command(ls_loop *loop, void *arg)
{
    begin_block(loop);
    /* NOLINTNEXTLINE(bugprone-command-processor): the blocking call under test */
    FILE *command = popen("sleep 0.08; echo done", "r");
    CHECK(command && fgets(block, 10, command)); /* reads its output */
    pclose(command);
    end_block();
}

static void wait_for_child(ls_loop *loop, void *arg)
{
    begin_block(loop);
    pid_t child = fork();
    if (child == 0)
        _exit(execlp("sleep", "sleep", "0.08", nullptr));
    waitpid(child, nullptr, 0); /* reaps */
    end_block();
}

/* Preempts the loop thread, with which it shares one CPU. */
static void *run_contender(void *unused)
{
    CHECK(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){2}) == 0);
    usleep(5000);
    long long start_ns = get_now_ns();
    SPIN_MS(80);
    report_value("preempted", get_now_ns() - start_ns);
    return nullptr;
}

static void start_contender(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    start_thread(run_contender);
    sched_yield();
}

static void poll_with_contender(ls_loop *loop, void *arg)
{
    start_contender();
    begin_block(loop);
}

static void compute_with_contender(ls_loop *loop, void *arg)
{
    begin_block(loop);
    start_contender();
    SPIN_MS(130); /* shares the CPU */
    end_block();
}

static void script(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, blocker, nullptr, 5);
}

int main(int argc, char **argv)
{
    static const struct fixture_case cases[] = {
        {"compute", compute},
        {"both", compute_and_sleep},
        {"log", write_log},
        {"pipe", fill_pipe},
        {"socket", query_database},
        {"mutex", lock_table},
        {"flock", lock_file},
        {"system", run_shell},
        {"popen", read_command},
        {"waitpid", wait_for_child},
        {"contended-idle", poll_with_contender},
        {"contended-busy", compute_with_contender},
        {0},
    };
    blocker = prepare_case(cases, argc, argv);
    return ls_main(script, nullptr);
}
