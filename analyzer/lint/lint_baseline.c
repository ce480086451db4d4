#include "lint_baseline.h"

#include "analyzer/check/baseline.h"
#include "json_file.h"

/* Part of the file format: stored baselines mark their inherited findings with this `reason`. */
#define BASELINE_REASON "it is in the baseline"

static struct match_key create_match_key(const char *callback, const char *function,
                                         const char *call, const char *file)
{
    return (struct match_key){g_strconcat(call, " in ", function, nullptr), g_strdup(callback),
                              g_path_get_basename(file), .is_nameless = true};
}

struct match_key call_path_create_match_key(const struct call_path *path)
{
    return create_match_key(call_path_get_callback_name(path), call_path_get_caller_name(path),
                            path->last->library_function, path->last->location.file);
}

static bool add_finding_key(GArray *keys, json_t *finding)
{
    const char *callback, *call, *file;
    const json_t *path = json_object_get(finding, "path");
    const char *function = json_string_value(json_array_get(path, json_array_size(path) - 1));
    if (!function || json_unpack(finding, "{s:s, s:s, s:s}", "callback", &callback, "call", &call,
                                 "file", &file) != 0)
        return false;
    struct match_key key = create_match_key(callback, function, call, file);
    g_array_append_val(keys, key);
    return true;
}

/* Includes the findings that an earlier baseline suppressed, but not those that a comment did. */
static json_t *list_known_findings(const json_t *report)
{
    json_t *known = json_copy(json_object_get(report, "findings"));
    const json_t *allowed = json_object_get(report, "allowed");
    for (size_t i = 0; i < json_array_size(allowed); i++) {
        json_t *finding = json_array_get(allowed, i);
        if (g_strcmp0(json_string_value(json_object_get(finding, "reason")), BASELINE_REASON) == 0)
            json_array_append(known, finding);
    }
    return known;
}

GArray *lint_baseline_read(const char *path, GError **error)
{
    json_auto_t *report = json_file_read(path, error);
    if (!report)
        return nullptr;
    json_auto_t *known = list_known_findings(report);
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(struct match_key));
    g_array_set_clear_func(keys, (GDestroyNotify)match_key_clear);
    bool is_valid = json_is_array(known);
    for (size_t i = 0; is_valid && i < json_array_size(known); i++)
        is_valid = add_finding_key(keys, json_array_get(known, i));
    if (is_valid)
        return g_steal_pointer(&keys);
    set_error(error, FAILURE_INPUT, "%s is not the output of 'loopscope lint --json'", path);
    return nullptr;
}

void lint_apply_baseline(struct lint *lint, const GArray *baseline_keys)
{
    g_autoptr(baseline_t) baseline = baseline_new(nullptr);
    for (guint i = 0; i < baseline_keys->len; i++)
        baseline_add(baseline, &g_array_index(baseline_keys, struct match_key, i), 0, nullptr);
    for (guint i = 0; i < lint->paths->len; i++) {
        struct call_path *path = lint_get_path(lint, i);
        g_auto(match_key_t) key = call_path_create_match_key(path);
        if (!path->suppression_reason && baseline_match(baseline, &key))
            path->suppression_reason = BASELINE_REASON;
    }
}
