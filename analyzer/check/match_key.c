#include "match_key.h"

#include "analyzer/model/function_identity.h"

enum {
    FINGERPRINT_LENGTH = 32,
};

/* A compiler's suffix for a clone of a function, or the port in the name of a synthetic frame. */
static const char unstable_suffix_pattern[] =
    "(\\.(isra|constprop|part|cold|lto_priv|llvm)\\b.*| :\\d+)$";

/* An anonymous callback is identified by the text of its first line. A stack frame has another. */
static bool is_identified_by_text(const struct frame *frame)
{
    return frame_is_anonymous(frame) && frame->text && frame->line == frame->defined_at;
}

static bool is_nameless(const struct frame *frame)
{
    return !frame || frame_is_unnamed(frame) ||
           (frame_is_anonymous(frame) && !is_identified_by_text(frame));
}

char *normalize_function_name(const struct frame *frame)
{
    static GRegex *unstable_suffix;
    if (!frame || frame_is_unnamed(frame))
        return g_strdup("");
    if (is_identified_by_text(frame))
        return g_strconcat(frame->function, frame->text, nullptr);
    if (frame->file)
        return g_strdup(frame->function);
    if (!unstable_suffix)
        unstable_suffix = g_regex_new(unstable_suffix_pattern, 0, 0, nullptr);
    return g_regex_replace_literal(unstable_suffix, frame->function, -1, 0, "", 0, nullptr);
}

static bool predates_source_maps(const struct frame *frame)
{
    return frame && frame->language && frame->line && !frame->column;
}

static const char *get_generated_name(const struct frame *frame)
{
    if (frame && frame->generated_name)
        return frame->generated_name;
    return frame && (frame->is_on_long_line || predates_source_maps(frame)) ? frame->function
                                                                            : nullptr;
}

struct match_key match_key_create_for_frame(const char *category, const struct frame *frame)
{
    return (struct match_key){g_strdup(category),
                              normalize_function_name(frame),
                              frame && frame->file ? g_path_get_basename(frame->file)
                                                   : g_strdup(""),
                              .is_nameless = is_nameless(frame),
                              .generated_name = get_generated_name(frame),
                              .predates_source_maps = predates_source_maps(frame)};
}

/* The line of a cause frame is where it was sampled, so its text does not identify the function. */
static void add_cause_function(GStrvBuilder *cause_functions, const struct frame *frame)
{
    struct frame without_text = *frame;
    without_text.text = nullptr;
    g_autofree char *name = normalize_function_name(&without_text);
    g_strv_builder_add(cause_functions, name);
}

struct match_key match_key_create_for_finding(const char *category, const struct finding *finding)
{
    const struct diagnosis *stall = &finding->worst;
    struct match_key match_key =
        match_key_create_for_frame(category, stall->callback_frame ?: stall->cause_frame);
    if (!stall->stack || !stall->cause_frame)
        return match_key;
    g_autoptr(GStrvBuilder) cause_functions = g_strv_builder_new();
    add_cause_function(cause_functions, stall->cause_frame);
    for (int i = 0; i < MAX_FUNCTION_TIMES && stall->function_times[i].frame; i++)
        add_cause_function(cause_functions, stall->function_times[i].frame);
    match_key.cause_functions = g_strv_builder_end(cause_functions);
    match_key.generated_cause = stall->cause_frame->generated_name;
    return match_key;
}

void match_key_clear(struct match_key *match_key)
{
    g_free(match_key->category);
    g_free(match_key->name);
    g_free(match_key->file);
    g_strfreev(match_key->cause_functions);
}

char *match_key_compute_fingerprint(const struct match_key *match_key)
{
    g_autofree char *text =
        g_strjoin("\n", match_key->category, match_key->name, match_key->file,
                  match_key->cause_functions ? match_key->cause_functions[0] : nullptr, nullptr);
    char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    checksum[FINGERPRINT_LENGTH] = '\0';
    return checksum;
}
