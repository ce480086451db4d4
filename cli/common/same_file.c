#include "same_file.h"

#include <sys/stat.h>

bool is_same_file(const char *path, const char *other_path)
{
    g_autofree char *first = g_canonicalize_filename(path, nullptr);
    g_autofree char *second = g_canonicalize_filename(other_path, nullptr);
    struct stat a;
    struct stat b;
    return g_str_equal(first, second) || (stat(path, &a) == 0 && stat(other_path, &b) == 0 &&
                                          a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

bool check_trace_not_overwritten(const char *trace_path, const char *report_path, GError **error)
{
    if (is_same_file(trace_path, report_path))
        return set_error(error, FAILURE_INPUT, "the report would overwrite the trace, %s",
                         trace_path);
    return true;
}
