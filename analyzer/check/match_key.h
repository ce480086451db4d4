/* A key that matches a callback or a finding across builds, even if its lines move. */
#pragma once

#include "analyzer/model/findings.h"

struct match_key {
    char *category;        /* keys match only within one category */
    char *name;            /* of its function */
    char *file;            /* the base name; may be empty */
    GStrv cause_functions; /* of a stall, the cause frame's first; NULL if unknown */
    bool is_nameless;

    /*
     * A trace from before source maps has the names and the text of generated code. These match its
     * keys to those of mapped or minified code. They point into the trace, and may be NULL.
     */
    const char *generated_name;
    const char *generated_cause;
    bool predates_source_maps;
};

/* `frame` may be NULL. */
struct match_key match_key_create_for_frame(const char *category, const struct frame *frame);
struct match_key match_key_create_for_finding(const char *category, const struct finding *finding);
void match_key_clear(struct match_key *match_key);

typedef struct match_key match_key_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(match_key_t, match_key_clear)

/* Returns the function name without addresses, ports or compiler suffixes. The caller frees it. */
char *normalize_function_name(const struct frame *frame);

/* Returns a hash of `match_key` in 32 hexadecimal digits. The caller frees it. */
char *match_key_compute_fingerprint(const struct match_key *match_key);
