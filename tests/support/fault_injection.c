#include "fault_injection.h"

struct recording record_case(const char *command)
{
    const char *out = run_ok(LOOPSCOPE " record -o t -- %s", command).out;
    json_t *report = get_json_report("t");
    expect_integer(report, "capture.lost", 0);
    return (struct recording){report, out};
}

int64_t get_nth_reported_value(struct recording recording, const char *name, int index)
{
    g_auto(GStrv) tokens = g_strsplit_set(recording.out, " \n", -1);
    for (char **token = tokens; *token; token++)
        if (g_str_equal(*token, name) && token[1] && index-- == 0)
            return strtoll(token[1], nullptr, 10);
    cr_assert_fail("no %s in:\n%s", name, recording.out);
    return 0;
}

json_t *get_finding_by_kind(json_t *report, const char *kind)
{
    return get_json_path(report, FORMAT("findings.kind=%s", kind));
}

json_t *expect_single_finding(json_t *report, const char *kind)
{
    cr_assert_eq(get_json_length(report, "findings"), 1, "%s", get_text_report());
    return get_finding_by_kind(report, kind);
}

void expect_no_finding(json_t *report)
{
    cr_assert_eq(get_json_length(report, "findings"), 0, "%s", get_text_report());
    expect_integer(report, "loops.0.stalls", 0);
}

void expect_frame(json_t *frame, const char *function, const char *file, const char *marker)
{
    const char *path = FORMAT("tests/programs/%s", file);
    cr_assert_str_eq(get_json_string(frame, "function"), function, "%s", get_text_report());
    expect_substring(get_json_string(frame, "file"), path);
    expect_integer(frame, "line", find_marker_line(path, marker));
}

json_t *find_finding_by_cause(json_t *report, const char *cause)
{
    json_t *findings = get_json_path(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *function =
            json_object_get(get_json_path(json_array_get(findings, i), "culprit"), "function");
        if (g_strcmp0(json_string_value(function), cause) == 0)
            return json_array_get(findings, i);
    }
    return nullptr;
}

json_t *get_finding_by_cause(json_t *report, const char *cause)
{
    json_t *finding = find_finding_by_cause(report, cause);
    cr_assert_not_null(finding, "no finding has the cause %s in:\n%s", cause, get_text_report());
    return finding;
}

int64_t get_starved_ns(json_t *report)
{
    json_t *findings = get_json_path(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (g_str_equal(get_json_string(json_array_get(findings, i), "kind"), "cpu-starved"))
            return get_json_integer(json_array_get(findings, i), "total_ns");
    return 0;
}
