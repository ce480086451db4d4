/*
 * Random scheduling programs, which run both on the runtime and in Node (program.js).
 *
 * A program is a JSON array of steps, each {"do": ACTION, "name": N, "units": N, "body": [STEP]}.
 * The result of a run is the names of its callbacks, in the order that they started.
 */
#pragma once

#include <jansson.h>
#include <stdint.h>

enum {
    PROGRAM_MAX_NAMES = 256,
    PROGRAM_INTERVAL_RUNS = 2,
};

json_t *program_generate(uint32_t seed, uint32_t case_index);

/* Both return a string for g_free(). A unit of the program's time lasts `unit_ms`. */
char *program_run(const json_t *program, int unit_ms);
char *program_run_in_node(const json_t *program, int unit_ms);
