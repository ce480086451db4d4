#include "tests/support/fault_injection.h"
#include "tests/support/watch_process.h"

SUITE(top);

#define TMUX "tmux -u -S socket "
#define SCREEN TMUX "capture-pane -p"

/*
 * The tmux server runs in the foreground, as a child of the test. A shell prints the status of top.
 */
static void open_top(pid_t pid, const char *options)
{
    spawn_command("env LC_ALL=C.UTF-8 tmux -D -f /dev/null -S socket");
    wait_until("test -S socket");
    run_ok(TMUX "new-session -d -x 80 -y 24 'trap : INT; stty -g >before; " LOOPSCOPE
                " top -p %d %s; status=$?; stty -g >after; echo ended $status; exec sleep 100'",
           pid, options);
}

static pid_t get_top_pid(void)
{
    const char *shell = run_ok(TMUX "display -p '#{pane_pid}'").out;
    return wait_for_child((pid_t)strtol(shell, nullptr, 10), 0);
}

static void wait_for_screen(const char *pattern)
{
    POLL_UNTIL(g_regex_match_simple(pattern, run_ok(SCREEN).out, G_REGEX_MULTILINE, 0),
               "the screen does not match %s:\n%s", pattern, run_ok(SCREEN).out);
}

static void send_keys(const char *keys)
{
    run_ok(TMUX "send-keys %s", keys);
}

static void expect_clean_exit(void)
{
    wait_for_screen("^ended 0$");
    cr_assert(!strstr(run_ok(SCREEN).out, "Busy"));
    run_ok("cmp before after");
}

Test(top, shows_statistics_stalls_and_stacks)
{
    struct child *service = start_service();
    open_top(service->pid, "--threshold 80ms");
    wait_for_screen("1 loop  0 lost .*service\nBusy \\[.*\\] +[0-9.]+% +timers [0-9.]+%\n"
                    "Queue +depth +now +calls +wait p50 .*\ntimers +0\\.[0-9]+ +[01] +[0-9]+ ");
    stall_service(service);
    wait_for_screen(
        "^> [0-9:]{8} +1[0-9][0-9] ms  blocking-syscall in on_input \\(service.c:17\\)");
    wait_for_screen("^Callback .*\non_input +io +1 +1[0-9][0-9] ms.*\nheartbeat ");
    send_keys("s s s");
    wait_for_screen("^Callback .*\nheartbeat (.*\n)*.*sort: calls");

    send_keys("Enter");
    wait_for_screen("usleep\\(100000\\);(.*\n)*.*Delayed +timer heartbeat(.*\n)* \\* on_input ");
    send_keys("Escape");
    wait_for_screen("^Recent stalls");
    send_keys("w");
    wait_for_screen("^wrote ./service-");
    expect_string(get_finding_by_kind(get_json_report("service-*.trace"), "blocking-syscall"),
                  "culprit.function", "on_input");
    send_keys("q");
    expect_clean_exit();
    stall_service(service);
}

Test(top, pause_freezes_the_screen_and_loses_no_stall)
{
    struct child *service = start_service();
    open_top(service->pid, "-i 0.25");
    wait_for_screen("^heartbeat");
    send_keys("p");
    wait_for_screen("^PAUSED");
    const char *paused_screen = run_ok(SCREEN).out;
    stall_service(service);
    g_usleep(G_USEC_PER_SEC); /* four refresh intervals without a redraw */
    cr_assert_str_eq(run_ok(SCREEN).out, paused_screen);
    send_keys("p");
    wait_for_screen("blocking-syscall in on_input");
    wait_for_exit(service);
    expect_clean_exit();
}

Test(top, ongoing_stall_is_shown_at_any_terminal_size)
{
    open_top(read_pid(spawn_command(PROGRAM("hangs") " deadlock")), "-i 1min");
    wait_for_screen("[0-9] ms  ongoing: lock-wait in on_deadlock");
    for (const char **size = (const char *[]){"1 -y 1", "20 -y 5", "130 -y 40", nullptr}; *size;
         size++) {
        run_ok(TMUX "resize-window -x %s", *size);
        send_keys("Down Enter Down Left");
        wait_for_iteration(get_top_pid());
    }
    wait_for_screen("\\A(.*\n){26}Recent stalls\n.* s  ongoing: lock-wait.*\n(.*\n){11}q quit");
    send_keys("C-c");
    expect_clean_exit();
}

Test(top, names_are_escaped_and_hangup_exits)
{
    run_ok("cp " PROGRAM("service") " 'a\033[2J\u4e16'");
    open_top(read_pid(spawn_command("./a*")), "");
    wait_for_screen("a\\\\x1b\\[2J\u4e16");
    pid_t top = get_top_pid();
    run_ok(TMUX "kill-server");
    wait_until("test ! -e /proc/%d/fd/0", top);
}

Test(top, prints_a_line_per_interval_without_a_terminal)
{
    struct child *service = start_service();
    struct child *top =
        spawn_command(LOOPSCOPE " top -p %d -i 0.5 -d 2.1 --threshold 80ms", service->pid);
    expect_substring(read_line(top), "time     loops   busy      calls  wait p50");
    cr_assert(g_regex_match_simple("^[0-9:]{8} +1 +[0-9.]+% +[0-9]+ ", read_line(top), 0, 0));
    stall_service(service);
    const char *rest = expect_status(wait_for_exit(top), 0).out;
    expect_substring(rest, "ms blocking-syscall in on_input (service.c:17)\n");
    g_auto(GStrv) lines = g_strsplit(rest, "\n", -1);
    cr_assert_eq(g_strv_length(lines), 3 + 1, "%s", rest);
    run_ok("bash -o pipefail -c '" LOOPSCOPE " top -p %d -i 250ms | head -1'", service->pid);
    expect_substring(expect_status(run_command(LOOPSCOPE " top -p 1 -i 10ms"), 2).err,
                     "the minimum of 250ms");
}
