#include "analyzer/frontends/c/order/frontend.h"
#include "analyzer/frontends/c/order/load.h"
#include "cli/common/options.h"
#include "cli/common/status_line.h"
#include "commands.h"
#include "reports/order/prediction_report.h"

static const struct usage usage = {
    "FILE.c [-- COMPILER_FLAG...]",
    "Predicts the order in which a libloopscope program's callbacks will run, without running it.\n"
    "Gives the rule for each step, the races, and what the source leaves undecided.",
    "  loopscope order examples/immediate-last.c\n"
    "  loopscope order --json app.c -- -Iinclude -DRETRIES=3",
    .accepts_command = false,
};

static void print_warnings(const struct source_file *source)
{
    for (guint i = 0; i < source->warnings->len; i++)
        status_line_print_message("warning: %s", (const char *)source->warnings->pdata[i]);
    if (source->used_fallback_standard)
        status_line_print_message("%s does not parse as " DEFAULT_STANDARD
                                  ", and was read as " FALLBACK_STANDARD,
                                  source->path);
}

static void print_prediction(struct order_program program, const char *path, bool prints_json)
{
    g_autoptr(prediction_t) prediction = prediction_create(program);
    if (prints_json)
        prediction_print_json(stdout, prediction);
    else
        prediction_print_text(stdout, path, prediction);
}

int command_order(char **arguments, GError **error)
{
    gboolean prints_json = false;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &prints_json, "Print the prediction as JSON"},
        {},
    };
    char **flags = options_split_off_flags(arguments);
    g_auto(GStrv) operands = options_parse(arguments, &usage, entries, nullptr, error);
    if (!operands)
        return 0;
    if (g_strv_length(operands) != 1)
        return set_error(error, FAILURE_INPUT,
                         "order needs one C file, as in: loopscope order app.c");
    g_autoptr(source_file_t) source = source_file_new(operands[0], nullptr, flags);
    g_autoptr(ir_program_t) program = ir_program_load(source, error);
    print_warnings(source);
    if (program)
        print_prediction((struct order_program){&c_order_frontend, program}, operands[0],
                         prints_json);
    return 0;
}
