/* The text that a language runtime compiled. It is immutable, and its reference count is atomic. */
#pragma once

#include "common/abi/batch.h"
#include "common/trace/frame.h"

#include <glib.h>

struct script {
    struct script_header header;
    GBytes *text;         /* NULL if it is in `file` */
    const int *file;      /* a reference-counted descriptor */
    uint64_t file_offset; /* of the text */
};

/* A frame's position in its script. */
struct script_reference {
    struct script *script; /* NULL if it is unknown */
    struct script_offsets offsets;
};

/* If `reference` has a script, it takes precedence over the lines and columns of `frame`. */
struct script_frame {
    struct frame frame;
    struct script_reference reference;
};

/* Takes a reference to `text`, and completes `header` from it. */
struct script *script_new(struct script_header header, GBytes *text);

/* `script` may be NULL. */
struct script *script_ref(struct script *script);
void script_unref(struct script *script);

/* Returns the code units, or NULL if they cannot be read. It may take as long as reading a file. */
GBytes *script_read_text(const struct script *script);

/* The scripts that an agent has copied into a batch's memfd. The agent is untrusted. */
struct script_area;

/* `fd` must outlive the area, but not its scripts. */
struct script_area *script_area_new(int fd);
void script_area_free(struct script_area *area);

/* Reads only the script's header. The area owns the result's `script`. */
struct script_reference script_area_find(struct script_area *area, struct script_location location);
