/* The answers of `doctor`: what can be recorded, and how to get what cannot. */
#pragma once

#include <glib.h>

enum availability {
    FEATURE_UNAVAILABLE,
    FEATURE_AVAILABLE,
    FEATURE_UNVERIFIED, /* only a recording can tell */
};

struct feature {
    enum availability availability;
    const char *name;
    char *remedy; /* NULL if it is available */
};

struct feature_list {
    char *title;
    GArray *features; /* struct feature */
};

struct feature_list *feature_list_new(void);
void feature_list_free(struct feature_list *list);

typedef struct feature_list feature_list_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(feature_list_t, feature_list_free)

/* `name` is a string literal. `remedy` is copied, unless the feature is available. */
void feature_list_add(struct feature_list *list, enum availability availability, const char *name,
                      const char *remedy);

static inline void feature_list_check(struct feature_list *list, bool is_available,
                                      const char *name, const char *remedy)
{
    feature_list_add(list, is_available ? FEATURE_AVAILABLE : FEATURE_UNAVAILABLE, name, remedy);
}
