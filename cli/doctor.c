#include "cli/common/options.h"
#include "commands.h"
#include "reports/text/doctor_report.h"
#include "tracer/session/features.h"

static const struct usage usage = {
    "[BINARY | -p PID]",
    "Says what can be recorded on this machine and of a program, and how to get the rest.\n"
    "Exits with 3 if the eBPF programs cannot be loaded.",
    "  sudo loopscope doctor\n"
    "  sudo loopscope doctor node\n"
    "  sudo loopscope doctor -p 4242",
};

/* `name` is NULL and `pid` is 0 if only the machine is inspected. */
static int print_features(const char *name, pid_t pid, GError **error)
{
    bool has_ebpf;
    g_autoptr(feature_list_t) system = probe_system_features(&has_ebpf);
    g_autoptr(feature_list_t) target = pid    ? probe_process_features(pid, has_ebpf, error)
                                       : name ? probe_program_features(name, has_ebpf, error)
                                              : nullptr;
    if ((pid || name) && !target)
        return 0;
    doctor_print_features(stdout, system);
    if (target) {
        putchar('\n');
        doctor_print_features(stdout, target);
    }
    return has_ebpf ? 0 : FAILURE_TRACING;
}

static int run_doctor(char **operands, const char *pid_text, GError **error)
{
    pid_t pid = 0;
    if (g_strv_length(operands) + (pid_text != nullptr) > 1)
        return set_error(error, FAILURE_INPUT, "doctor takes one binary, or -p PID, or neither");
    return !pid_text || options_parse_pid(pid_text, &pid, error)
               ? print_features(operands[0], pid, error)
               : 0;
}

int command_doctor(char **arguments, GError **error)
{
    g_autofree char *pid = nullptr;
    const GOptionEntry entries[] = {
        {"pid", 'p', 0, G_OPTION_ARG_FILENAME, &pid, "Look at this process", "PID"},
        {},
    };
    g_auto(GStrv) operands = options_parse(arguments, &usage, entries, nullptr, error);
    return operands ? run_doctor(operands, pid, error) : 0;
}
