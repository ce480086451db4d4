/* The uprobes in one process. */
#pragma once

#include "tracer/capture/backend.h"
#include "tracer/symbolize/code_map.h"

struct probes;

struct probes *probes_new(struct capture_backend *backend, pid_t pid);
void probes_free(struct probes *probes);

/* Call after the process has exited: nothing then waits for its uprobes to be detached. */
void probes_retire(struct probes *probes);

/* The next two functions return false and set errno if a probe could not be attached. */

/* Attaches the batch probe, if `module` has one and has not been seen before. */
bool probes_attach_batches(struct probes *probes, struct module *module);

/* Attaches the loop kinds' uprobes, but for those in `excluded`, a mask of 1 << uprobe_kind. */
bool probes_attach_loop_uprobes(struct probes *probes, const struct code_map *code,
                                unsigned excluded);

/* Call if the process reports its own callbacks, which makes the phase uprobes redundant. */
void probes_detach_phase_uprobes(struct probes *probes);

/* Whether the process's polls go through functions that have probes. */
bool probes_cover_polls(const struct probes *probes);

/* Adds each module that the process has ever mapped to the set `modules`. */
void probes_list_modules(const struct probes *probes, GHashTable *modules);

/* Whether any of the process's files has had the batch probe. */
bool probes_have_batch_probe(const struct probes *probes);
