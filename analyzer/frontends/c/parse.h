/* Parses one C file as GCC would compile it. Several threads may each parse their own. */
#pragma once

#include "libclang.h"
#include "source_file.h"

/*
 * Returns NULL and sets `source->error` if the file has an error; compiler warnings are dropped.
 * The runtime's header and clang's own need no flag.
 */
struct parsed_unit *parse_source(struct source_file *source);

/* Sets `source->error` for a file whose syntax tree is too deep for the stack. */
void parse_report_excess_depth(struct source_file *source);
