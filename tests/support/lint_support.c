#include "lint_support.h"

json_t *run_lint(int status, const char *arguments)
{
    return parse_json(expect_status(run_command(LINT "--json %s", arguments), status).out);
}

static int compare_lines(const void *line, const void *other)
{
    return strcmp(*(char *const *)line, *(char *const *)other);
}

const char *join_sorted_lines(GPtrArray *lines)
{
    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, nullptr);
    g_auto(GStrv) list = (GStrv)g_ptr_array_free(lines, false);
    return defer_free(g_strjoinv("\n", list), g_free);
}

const char *summarize_findings(json_t *findings)
{
    GPtrArray *lines = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        g_ptr_array_add(lines, g_strdup_printf("%s %s %ld", get_json_string(finding, "callback"),
                                               get_json_string(finding, "call"),
                                               (long)get_json_integer(finding, "line")));
    }
    return join_sorted_lines(lines);
}
