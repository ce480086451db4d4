/* Interns code addresses and stacks: each distinct one gets an id in the trace. */
#pragma once

#include "code_map.h"
#include "common/trace/writer.h"
#include "script.h"
#include "symbols.h"

struct frame_table;

struct frame_table *frame_table_new(struct trace_writer *writer);

/* Call after trace_writer_finish(). */
void frame_table_free(struct frame_table *table);

/* `address` is symbolized later, so the modules of `code` must outlive the writer. */
uint32_t frame_table_intern_address(struct frame_table *table, const struct code_map *code,
                                    uint64_t address, enum address_role role);

/* `frame` is already symbolized, and is copied. */
uint32_t frame_table_intern_named(struct frame_table *table, const struct frame *frame);

/* The frame for a scheduling location that was not recorded. */
uint32_t frame_table_intern_unknown(struct frame_table *table);

/* `file` is the runtime's name for the script. It and `function` may be NULL or empty. */
uint32_t frame_table_intern_interpreted(struct frame_table *table, const struct code_map *code,
                                        const struct script_frame *script_frame);

uint32_t frame_table_intern_stack(struct frame_table *table, const uint32_t *frames, size_t count);
