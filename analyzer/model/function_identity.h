/* Which frames belong to the same function. */
#pragma once

#include "common/trace/frame.h"

#include <glib.h>

/* Whether `frame` is known only as module+offset, so that its function is unknown. */
bool frame_is_unnamed(const struct frame *frame);

/* Whether `frame` is of an interpreted function that was declared without a name. */
bool frame_is_anonymous(const struct frame *frame);

/* These accept NULL, which sorts last. */
int frames_compare_functions(const struct frame *a, const struct frame *b);
bool frames_share_function(const struct frame *a, const struct frame *b);
guint frame_hash_function(const struct frame *frame);

/*
 * Compares the lines of two frames of one function. On a long line, each column counts as a line.
 */
int frames_compare_lines(const struct frame *a, const struct frame *b);

/* Creates a hash table whose keys are frames, compared by function. */
GHashTable *frame_create_function_map(GDestroyNotify free_value);
