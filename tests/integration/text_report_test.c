/* The wording of the text report. Other suites assert the same facts on JSON. */
#include "tests/support/support.h"

SUITE(text_report);

Test(text_report, each_kind_of_stall_is_described)
{
    static const struct {
        const char *command;
        const char *expected[2];
    } cases[] = {
        {PROGRAM("blockers") " both", {"Also in   parse (blockers.c:"}},
        {PROGRAM("blockers") " popen", {"asleep in read on pipe"}},
        {PROGRAM("hangs") " deadlock with-timeout", {"still going at the end"}},
        {PROGRAM("many_calls") " flood", {"timers and poll got no turn"}},
        {PROGRAM("timeouts") " read", {"Timeout   on_timeout", "Calling   usleep"}},
        {PROGRAM("unwind_cases") " deep", {"from on_tree"}},
        {PROGRAM("waits") " accept", {"new connection on_connection 3 times", "read on_data ("}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_command(LOOPSCOPE " record -o t -- %s", cases[i].command);
        const char *text = get_text_report();
        for (size_t j = 0; j < G_N_ELEMENTS(cases[i].expected) && cases[i].expected[j]; j++)
            expect_substring(text, cases[i].expected[j]);
        run_ok("rm t");
    }
}
