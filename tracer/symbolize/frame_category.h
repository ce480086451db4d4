/* Categorizes frames as user, package, loop or system code. */
#pragma once

#include "common/trace/frame.h"

enum category_scope {
    SCOPE_MODULE_NAME,
    SCOPE_MODULE_NAME_PREFIX,
    SCOPE_MODULE_PATH_PART,
    SCOPE_FUNCTION_PREFIX, /* within a module that may be the user's */
};

/* A target's rule for native code. A table ends with a NULL `pattern`. */
struct category_rule {
    enum category_scope scope;
    const char *pattern;
    enum frame_category category;
};

/* NULL-terminated, in cli/registry.c. The first matching rule applies. */
extern const struct category_rule *const category_rule_tables[];

/* Returns the category of all code in the module at `path`; FRAME_USER if any may be the user's. */
enum frame_category categorize_module(const char *path);

/* Sets the category of a symbolized `frame`, and of the frames that it is inlined into. */
void categorize_frames(enum frame_category code_category, struct frame *frame);
