/*
 * The diagnostics of one command: the input of the text, JUnit, SARIF and Markdown writers. Strings
 * may contain any bytes, and each writer escapes them for its format.
 */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

enum severity {
    SEVERITY_ERROR,
    SEVERITY_INCONCLUSIVE, /* a reason why there is no verdict */
    SEVERITY_WARNING,      /* does not affect the verdict */
    SEVERITY_ALLOWED,      /* would be an error, but is exempt or in the baseline */
};

struct located_message {
    char *file; /* relative to the repository root where possible; may be NULL */
    uint32_t line;
    char *text;
    uint32_t column; /* 0 unless the line is too long to locate the code */
};

struct diagnostic {
    enum severity severity;
    const char *rule;
    struct located_message message;
    char *subject;     /* a short identifier that is stable across runs */
    char *source_line; /* may be NULL, as may the next two */
    char *fingerprint;
    char *justification; /* set for SEVERITY_ALLOWED */
    GArray *notes;       /* struct located_message */
};

struct diagnostic_rule {
    const char *name;
    const char *description;
};

struct diagnostic_report {
    const char *tool; /* "loopscope check" */
    char *headline;
    GArray *rules;          /* struct diagnostic_rule: those that were applied */
    GPtrArray *diagnostics; /* struct diagnostic */
    GPtrArray *caveats;
};

struct diagnostic_report *diagnostic_report_new(const char *tool);
void diagnostic_report_free(struct diagnostic_report *report);

typedef struct diagnostic_report diagnostic_report_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diagnostic_report_t, diagnostic_report_free)

/* Both steal the strings of the located_message. `rule` must be static. */
struct diagnostic *diagnostic_report_add(struct diagnostic_report *report, enum severity severity,
                                         const char *rule, struct located_message message);
void diagnostic_add_note(struct diagnostic *diagnostic, struct located_message note);

guint diagnostic_report_count(const struct diagnostic_report *report, enum severity severity);

/* Appends "2 errors, 1 allowed, ", omitting counts that are 0. */
void diagnostic_report_append_counts(GString *text, const struct diagnostic_report *report);

/* "passed", "FAILED" or "NO VERDICT" */
const char *diagnostic_report_get_verdict(const struct diagnostic_report *report);

/* Formats `diagnostic` in compiler style, as escaped lines. The caller frees the result. */
char *format_diagnostic(const struct diagnostic *diagnostic);

/* Prints only the warnings and caveats, for output formats that cannot represent them. */
void diagnostic_report_print_warnings(FILE *out, const struct diagnostic_report *report);

void diagnostic_report_print_text(FILE *out, const struct diagnostic_report *report);
void diagnostic_report_print_junit(FILE *out, const struct diagnostic_report *report);
void diagnostic_report_print_sarif(FILE *out, const struct diagnostic_report *report);
void diagnostic_report_print_markdown(FILE *out, const struct diagnostic_report *report);
