/* A symbolized location in a program's code. */
#pragma once

#include <stdint.h>

enum frame_category {
    FRAME_USER,
    FRAME_LOOP,    /* the runtime, or libuv */
    FRAME_SYSTEM,  /* a system library or header */
    FRAME_PACKAGE, /* a dependency that the user has installed, as under node_modules */
    FRAME_CATEGORY_COUNT,
};
#define FRAME_CATEGORY_NAMES "user", "loop", "system", "package"

/* A frame owns its strings and its `inlined_into` chain. */
struct frame {
    char *function; /* "module+0xoffset" if it has no name */
    char *file;     /* NULL without debug information */
    uint32_t line;
    char *module;
    enum frame_category category;
    char *text; /* of the line, for the user's own code; may be NULL */
    struct frame *inlined_into;
    uint32_t defined_at;  /* the first line of an interpreted function: its name is not unique */
    uint32_t column;      /* from 1; 0 if it is unknown */
    const char *language; /* an interned string, such as "javascript"; NULL for native code */

    /* Only for interpreted code */
    uint32_t defined_column; /* on the line `defined_at`, from 1; 0 if it is unknown */
    bool is_on_long_line;    /* as in minified code: `text` is an excerpt around `column` */
    char *short_path;        /* the end of `file`, from its project's directory; may be NULL */
    char *map_error;         /* why the position is not that of the original source; may be NULL */
    char *generated_name;    /* of the function that ran, if a source map was applied */
    char *label;             /* NULL unless it is anonymous; see frame_get_label() */
};

/*
 * A language runtime whose frames may lack names or lines. `version` is "" if it is unknown. Both
 * strings, like a frame's `language`, have at most 64 letters, digits and characters of " +-._".
 */
struct runtime_version {
    const char *name;
    const char *version;
};

/* The name of an interpreted function whose real name could not be read. */
#define UNNAMED_FUNCTION "(unnamed)"

/* The name of an interpreted function that was declared without one. */
#define ANONYMOUS_FUNCTION "(anonymous)"
#define ANONYMOUS_LABEL_PREFIX "anonymous@"

/* The name of a script's code outside of any function. */
#define TOP_LEVEL_FUNCTION "(top level)"

enum {
    MAX_INLINED_FRAMES = 32,
    MAX_STACK_FRAMES = 256,
};

/* Returns whether the tracer synthesized `frame`, such as "read on :3000". */
static inline bool frame_is_synthetic(const struct frame *frame)
{
    return frame->category == FRAME_LOOP && !frame->file && !frame->module;
}

/* The name to show to a person. An anonymous function has its location: "anonymous@app.js:12". */
static inline const char *frame_get_label(const struct frame *frame)
{
    return frame->label ? frame->label : frame->function;
}

/* Whether `name`, as a user typed it, is the function's name or its label. */
bool frame_has_name(const struct frame *frame, const char *name);

/* Derives `label` from the other fields. */
void frame_set_label(struct frame *frame);

void frame_clear(struct frame *frame);

/* Returns a deep copy, including the `inlined_into` chain. */
struct frame frame_copy(const struct frame *frame);
