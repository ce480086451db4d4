/* The executable mappings of a process. */
#pragma once

#include "address_ranges.h"
#include "module.h"

/* A name for code that has no symbol. */
struct code_label {
    uint64_t start;
    uint64_t size; /* 0 if there is no label */
    const struct frame *frame;
};

struct code_map {
    GArray *ranges;            /* the item is the module, and the value its load bias */
    struct unwinder *unwinder; /* created on demand, and again after a change */
    pid_t pid;
    struct code_label label;
    const struct language_ops *language;         /* NULL unless a module has a language runtime */
    struct source_reader *script_reader;         /* likewise */
    struct language_instance *language_instance; /* NULL until the process attaches it */
};

void code_map_init(struct code_map *map, pid_t pid);
void code_map_clear(struct code_map *map);

/* Returns the largest mapping of a language runtime's code, or NULL. */
const struct address_range *code_map_find_runtime(const struct code_map *map);

/* Returns each mapped module once. The caller frees the array. */
GPtrArray *code_map_list_modules(const struct code_map *map);

/* Whether `ranges` maps an address of `map` to a different module or load bias. */
bool code_map_has_conflict(const struct code_map *map, const GArray *ranges);

/* Merges `ranges` into `map`. Unmapped code is retained, to symbolize earlier events. */
void code_map_update(struct code_map *map, const GArray *ranges);
