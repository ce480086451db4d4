/* Formats the cause of an off-CPU interval, and assigns an id to each distinct reason. */
#pragma once

#include "bpf/messages.h"
#include "common/trace/writer.h"

struct reason_table;

struct reason_table *reason_table_new(struct trace_writer *writer);
void reason_table_free(struct reason_table *table);

uint32_t reason_table_get(struct reason_table *table, struct off_cpu_reason reason);
uint32_t reason_table_get_plain(struct reason_table *table, enum off_cpu_state state);

/* `target` may be NULL. */
uint32_t reason_table_get_sleep(struct reason_table *table, const struct off_cpu_message *sleep,
                                const struct wait_target *target);
