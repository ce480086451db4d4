#include "cli/common/exit_status.h"
#include "cli/common/usage_json.h"
#include "cli/live/commands.h"
#include "commands.h"
#include "tracer/capture/ebpf/uprobe.h"
#include "tracer/os/sudo_user.h"

#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

static const struct command {
    const char *name;
    int (*run)(char **arguments, GError **error);
    const char *summary;
} commands[] = {
    {"run", command_run, "Record a program, print the findings and write an HTML report"},
    {"record", command_record, "Record a program to a trace file"},
    {"report", command_report, "Analyse a trace: as text, JSON, single calls or HTML"},
    {"explain", command_explain, "Explain why a callback was late, or why it ran before another"},
    {"check", command_check, "Fail a build when a callback blocks, or exceeds another budget"},
    {"diff", command_diff, "Show what changed between two traces: times, findings and order"},
    {"top", command_top, "Show a running program's loops and stalls, live"},
    {"watch", command_watch, "Monitor a service: log stalls, write traces, serve metrics"},
    {"lint", exec_static_command, "Find blocking calls that callbacks can reach, in C sources"},
    {"order", exec_static_command,
     "Predict the order of a program's callbacks, without running it"},
    {"doctor", command_doctor, "Show what can be recorded here, and how to enable the rest"},
};

static const char description[] =
    "Shows what waited in an event loop, for how long, and behind which line.";

static const char examples[] = "  sudo loopscope run -- ./server --port 3000\n"
                               "  sudo loopscope record -o night.trace -p 4242 -d 30\n"
                               "  loopscope report night.trace --html night.html\n"
                               "  loopscope explain night.trace heartbeat\n"
                               "  sudo loopscope top -p 4242\n"
                               "  loopscope check -- ./run-tests\n"
                               "  loopscope lint -p build";

static void print_help(FILE *out)
{
    fprintf(out, "Usage: loopscope COMMAND [OPTION...]\n\n%s\n\nCommands:\n", description);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fprintf(out, "\nExamples:\n%s\n\n", examples);
    fputs("'loopscope COMMAND --help' describes a command; --version prints the version.\n", out);
}

static void print_usage_json(void)
{
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        json_array_append_new(list, json_pack("{s:s, s:s}", "name", commands[i].name, "summary",
                                              commands[i].summary));
    usage_json_print(json_pack("{s:s, s:s, s:o}", "description", description, "examples", examples,
                               "commands", list));
}

static int dispatch_command(char **arguments, GError **error)
{
    const char *name = arguments[0];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i].name))
            return sudo_user_init(error) ? commands[i].run(arguments, error) : 0;
    if (g_str_equal(name, "help") && arguments[1] && !g_str_equal(arguments[1], name))
        return dispatch_command((char *[]){arguments[1], "--help", nullptr}, error);
    if (g_strv_contains((const char *[]){"--help", "-h", "help", nullptr}, name))
        print_help(stdout);
    else if (g_str_equal(name, "--version"))
        puts("loopscope " LOOPSCOPE_VERSION);
    else if (g_str_equal(name, "--" DUMP_USAGE_OPTION))
        print_usage_json();
    else
        set_error(error, FAILURE_INPUT, "unknown command '%s'; 'loopscope --help' lists them",
                  name);
    return 0;
}

/*
 * Opens an unwritable placeholder for each closed standard descriptor. Otherwise a file opened
 * later could reuse the number and receive diagnostics.
 */
static void reserve_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = nullptr;
    reserve_standard_descriptors();
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_help(stderr);
        return FAILURE_INPUT;
    }
    int status = dispatch_command(argv + 1, &error);
    status = resolve_exit_status(status, &error);
    uprobe_wait_until_detached();
    return status;
}
