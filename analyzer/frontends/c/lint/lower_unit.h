#pragma once

#include "analyzer/frontends/c/libclang.h"
#include "analyzer/frontends/c/source_file.h"
#include "program.h"

/* Adds `unit` to `program`. Sets `source->error` if its syntax tree is too deep for the stack. */
void lower_translation_unit(struct program *program, CXTranslationUnit unit,
                            struct source_file *source);
