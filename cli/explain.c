#include "cli/common/analysis_options.h"
#include "cli/common/options.h"
#include "commands.h"
#include "reports/explain/explanation.h"

static const struct usage usage = {
    "TRACE A [B]",
    "Explains why callback A was late, or why it ran before B, and whether that order is "
    "guaranteed.\n"
    "A and B are function names, locations such as app.js:12, or ids from 'report --calls' such as "
    "'#12'.",
    "  loopscope explain loopscope.trace heartbeat\n"
    "  loopscope explain loopscope.trace after_one_second immediate\n"
    "  loopscope explain loopscope.trace app.js:12 src/db.js:40",
    .accepts_command = false,
};

static void explain_trace(const char *path, const char *const names[2], GError **error)
{
    struct explanation explanation;
    g_autoptr(trace_t) trace = trace_open(path, error);
    if (!trace || !explain_calls(trace, names, &explanation, error))
        return;
    explanation_print(stdout, trace, &explanation);
    print_trace_caveats(trace, explanation.lost_event_count);
}

int command_explain(char **arguments, GError **error)
{
    const GOptionEntry entries[] = {{}};
    g_auto(GStrv) operands = options_parse(arguments, &usage, entries, nullptr, error);
    if (!operands)
        return 0;
    if (g_strv_length(operands) < 2 || g_strv_length(operands) > 3)
        set_error(error, FAILURE_INPUT,
                  "explain needs a trace and one or two callbacks, as in: "
                  "loopscope explain loopscope.trace heartbeat");
    else
        explain_trace(operands[0], (const char *[]){operands[1], operands[2]}, error);
    return 0;
}
