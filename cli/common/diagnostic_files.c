#include "diagnostic_files.h"

#include "same_file.h"
#include "tracer/os/output.h"

void diagnostic_files_clear(struct diagnostic_files *files)
{
    g_free(files->junit);
    g_free(files->sarif);
    g_free(files->markdown);
}

bool diagnostic_files_check(const struct diagnostic_files *files, const char *const outputs[2],
                            const char *const inputs[3], GError **error)
{
    constexpr size_t output_count = 5; /* the leading elements of `paths` */
    const char *paths[] = {files->junit, files->sarif, files->markdown, outputs[0],
                           outputs[1],   inputs[0],    inputs[1],       inputs[2]};
    for (size_t i = 0; i < output_count; i++) {
        for (size_t j = i + 1; paths[i] && j < G_N_ELEMENTS(paths); j++)
            if (paths[j] && is_same_file(paths[j], paths[i]))
                return set_error(error, FAILURE_INPUT,
                                 j < output_count
                                     ? "two outputs would both be written to %s"
                                     : "an output would overwrite %s, which is an input",
                                 paths[j]);
        if (paths[i] && !output_check(paths[i], error))
            return false;
    }
    return true;
}

static bool write_file(const char *path, void (*print)(FILE *, const struct diagnostic_report *),
                       const struct diagnostic_report *report, GError **error)
{
    g_autoptr(output_t) output = path ? output_open(path, error) : nullptr;
    if (output)
        print(output->file, report);
    return output ? output_commit(output, error) : !path;
}

int diagnostic_files_write(const struct diagnostic_report *report,
                           const struct diagnostic_files *files, GError **error)
{
    if (write_file(files->junit, diagnostic_report_print_junit, report, error) &&
        write_file(files->sarif, diagnostic_report_print_sarif, report, error))
        write_file(files->markdown, diagnostic_report_print_markdown, report, error);
    if (diagnostic_report_count(report, SEVERITY_INCONCLUSIVE))
        return FAILURE_TRACING;
    return diagnostic_report_count(report, SEVERITY_ERROR) ? STATUS_RULE_FAILED : 0;
}

int publish_diagnostics(const struct diagnostic_report *report,
                        const struct diagnostic_files *files, GError **error)
{
    /* Write the files first: SIGPIPE on standard output would terminate the process. */
    int status = diagnostic_files_write(report, files, error);
    diagnostic_report_print_text(stdout, report);
    return status;
}
