/* A test case for each diagnostic, and a passing one for each rule without an error. */
#include "diagnostic_report.h"
#include "reports/format/text_output.h"

/* XML cannot represent most control characters, so they are first escaped as \xNN. */
static void print_attribute(FILE *out, const char *name, const char *value)
{
    g_autofree char *printable = escape_control_characters(value);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    fprintf(out, " %s=\"%s\"", name, escaped);
}

static void begin_test_case(FILE *out, const char *rule, const char *name)
{
    g_autofree char *class_name = g_strconcat("loopscope.", rule, nullptr);
    fputs("    <testcase", out);
    print_attribute(out, "classname", class_name);
    print_attribute(out, "name", name);
}

/* Some readers keep only one of the cases that share a name. */
static char *create_unique_name(GHashTable *counts, const struct diagnostic *diagnostic)
{
    const char *name = diagnostic->subject ?: diagnostic->rule;
    char *key = g_strconcat(diagnostic->rule, " ", name, nullptr);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    return count > 1 ? g_strdup_printf("%s (%u)", name, count) : g_strdup(name);
}

static void print_test_case(FILE *out, const struct diagnostic *diagnostic, GHashTable *name_counts)
{
    static const char *const elements[] = {
        [SEVERITY_ERROR] = "failure",
        [SEVERITY_INCONCLUSIVE] = "error",
        [SEVERITY_WARNING] = "system-out",
        [SEVERITY_ALLOWED] = "skipped",
    };
    g_autofree char *name = create_unique_name(name_counts, diagnostic);
    g_autofree char *text = format_diagnostic(diagnostic);
    g_autofree char *body = g_markup_escape_text(text, -1);
    begin_test_case(out, diagnostic->rule, name);
    if (diagnostic->message.file)
        print_attribute(out, "file", diagnostic->message.file);
    fprintf(out, ">\n      <%s", elements[diagnostic->severity]);
    if (diagnostic->severity != SEVERITY_WARNING)
        print_attribute(out, "message", diagnostic->message.text);
    if (diagnostic->severity == SEVERITY_ERROR || diagnostic->severity == SEVERITY_INCONCLUSIVE)
        print_attribute(out, "type", diagnostic->rule);
    fprintf(out, ">%s</%s>\n    </testcase>\n", body, elements[diagnostic->severity]);
}

static GPtrArray *list_passed_rules(const struct diagnostic_report *report)
{
    GPtrArray *passed = g_ptr_array_new();
    bool is_inconclusive = diagnostic_report_count(report, SEVERITY_INCONCLUSIVE) > 0;
    for (guint i = 0; !is_inconclusive && i < report->rules->len; i++) {
        const struct diagnostic_rule *rule =
            &g_array_index(report->rules, struct diagnostic_rule, i);
        bool has_failed = false;
        for (guint j = 0; j < report->diagnostics->len; j++) {
            const struct diagnostic *diagnostic = report->diagnostics->pdata[j];
            has_failed |=
                diagnostic->severity == SEVERITY_ERROR && g_str_equal(diagnostic->rule, rule->name);
        }
        if (!has_failed)
            g_ptr_array_add(passed, (void *)rule);
    }
    return passed;
}

static void print_caveats(FILE *out, const struct diagnostic_report *report)
{
    fputs("    <system-out>", out);
    for (guint i = 0; i <= report->caveats->len; i++) {
        g_autofree char *printable =
            escape_control_characters(i ? report->caveats->pdata[i - 1] : report->headline);
        g_autofree char *escaped = g_markup_escape_text(printable, -1);
        fprintf(out, "%s\n", escaped);
    }
    fputs("</system-out>\n", out);
}

void diagnostic_report_print_junit(FILE *out, const struct diagnostic_report *report)
{
    g_autoptr(GPtrArray) passed = list_passed_rules(report);
    g_autoptr(GHashTable) name_counts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree char *totals = g_strdup_printf(
        "name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\"", report->tool,
        report->diagnostics->len + passed->len, diagnostic_report_count(report, SEVERITY_ERROR),
        diagnostic_report_count(report, SEVERITY_INCONCLUSIVE));
    fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n", totals);
    fprintf(out, "  <testsuite %s skipped=\"%u\">\n", totals,
            diagnostic_report_count(report, SEVERITY_ALLOWED));
    for (guint i = 0; i < report->diagnostics->len; i++)
        print_test_case(out, report->diagnostics->pdata[i], name_counts);
    for (guint i = 0; i < passed->len; i++) {
        const struct diagnostic_rule *rule = passed->pdata[i];
        begin_test_case(out, rule->name, rule->description);
        fputs("/>\n", out);
    }
    print_caveats(out, report);
    fputs("  </testsuite>\n</testsuites>\n", out);
}
