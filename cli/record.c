#include "cli/common/status_line.h"
#include "commands.h"
#include "reports/format/format.h"
#include "reports/format/summary_format.h"
#include "reports/format/text_output.h"
#include "target.h"

static const struct usage usage = {
    TARGET_OPERANDS,
    "Records a program's event loops to a trace file. Exits with the command's status.",
    "  sudo loopscope record -o test.trace -- make check\n"
    "  sudo loopscope record -o night.trace -p 4242 -d 30",
    .accepts_command = true,
};

int command_record(char **arguments, GError **error)
{
    g_auto(target_t) target = {};
    struct recording_result result;
    if (!target_parse(&target, arguments, &usage, nullptr, error) ||
        !target_record(&target, &result, error))
        return 0;
    if (result.was_in_process)
        status_line_print_message("%s", IN_PROCESS_CAVEAT);
    print_line(stderr, "Trace: %s   Events: %s   Lost events: %s", target.path,
               format_count(result.totals.events).text, format_count(result.totals.lost).text);
    return result.status;
}
