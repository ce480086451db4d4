/* Turns a C file into an IR that is ready to interpret. */
#pragma once

#include "analyzer/frontends/c/source_file.h"
#include "ir.h"

/* Returns NULL and sets `error` on failure. Fills in source->warnings in either case. */
struct ir_program *ir_program_load(struct source_file *source, GError **error);
