#include "lint_rules.h"

static const struct lint_rule_text rule_texts[LINT_RULE_COUNT] = {
    [LINT_RULE_SLEEP] = {"sleep", "No callback sleeps", "sleeps"},
    [LINT_RULE_FILE_IO] = {"file-io", "No callback waits for a file", "waits for a file"},
    [LINT_RULE_BLOCKING_IO] = {"blocking-io", "No callback uses a blocking descriptor",
                               "waits on a blocking descriptor"},
    [LINT_RULE_NAME_LOOKUP] = {"name-lookup", "No callback looks up a host, user or group",
                               "looks up a name"},
    [LINT_RULE_CHILD_PROCESS] = {"child-process", "No callback waits for a child process",
                                 "waits for a child process"},
    [LINT_RULE_WAIT] = {"wait", "No callback waits for a thread or an event", "waits"},
    [LINT_RULE_NO_CALLBACK] = {"no-callback", "No callback makes a libuv request synchronous",
                               "runs synchronously, since its callback is NULL"},
    [LINT_RULE_NESTED_LOOP] = {"nested-loop", "No callback runs a loop", "runs a nested loop"},
    [LINT_RULE_BLOCKING_CALL] = {"blocking-call",
                                 "No callback calls what the config file says blocks",
                                 "is configured as blocking"},
    [LINT_RULE_QUEUE_FLOOD] = {"queue-flood", "No tick or microtask always queues itself again",
                               "always queues it again, so timers and I/O are starved"},
};

const struct lint_rule_text *lint_rule_get_text(enum lint_rule rule)
{
    return &rule_texts[rule];
}

void lint_describe_rules(struct diagnostic_report *report)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rule_texts); i++) {
        struct diagnostic_rule rule = {rule_texts[i].id, rule_texts[i].description};
        if (rule.name)
            g_array_append_val(report->rules, rule);
    }
}
