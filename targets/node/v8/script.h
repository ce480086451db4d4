/* A script's name and text. */
#pragma once

#include "heap.h"
#include "tracer/symbolize/script.h"

struct v8_script {
    char *name;             /* NULL for code evaluated from a string */
    struct script *content; /* NULL if the source could not be read, or is of no use */
};

struct v8_script *v8_script_read(struct v8_heap *heap, tagged_t object);
void v8_script_free(struct v8_script *script);
