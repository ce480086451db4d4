/* Translates GCC's command line to libclang's. */
#pragma once

#include "source_file.h"

struct compile_flags {
    GPtrArray *arguments;  /* for libclang */
    bool has_standard;     /* one of them is -std= or -ansi */
    bool has_c17_compiler; /* the command names a compiler that defaults to FALLBACK_STANDARD */
};

/* Adds the flags that it cannot use to `source->warnings`. NULL if one of them is invalid. */
struct compile_flags *compile_flags_translate(struct source_file *source, GError **error);
void compile_flags_free(struct compile_flags *flags);

typedef struct compile_flags compile_flags_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(compile_flags_t, compile_flags_free)
