/* Migrates a trace of format 1 as it is read. No other file knows how that format differs. */
#pragma once

#include "trace.h"

#include <jansson.h>

/* If `trace` has format 1, rewrites its metadata `record` in place as one of the current format. */
void format_1_migrate_record(const struct trace *trace, json_t *record);

/* If `trace` has format 1, derives the fields that it lacks. Call it after the last record. */
void format_1_derive_fields(struct trace *trace);

/* In version 1, every promise reaction has this name, and no location. */
#define FORMAT_1_REACTION_NAME "(promise)"
