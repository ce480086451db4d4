#pragma once

#include "program.h"

/* Adds each struct source_file of `sources` to `program`, or sets its `error`. */
void lower_sources(struct program *program, const GPtrArray *sources);
