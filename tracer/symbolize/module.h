/* An executable or shared library that a target has mapped. */
#pragma once

#include "address_ranges.h"
#include "common/trace/frame.h"
#include "tracer/os/probe_site.h"

#include <glib.h>
#include <libelf.h>
#include <sys/stat.h>

struct module {
    int fd;       /* held open, so that it outlives the process and any change of the path */
    int debug_fd; /* or -1 */
    char *path;
    struct stat status; /* when it was opened */
    enum frame_category category;
    const struct language_ops *language; /* whose runtime it contains, or NULL */
    struct address_range runtime_code;   /* libloopscope's code, if it is linked in */
    struct address_range linker_stubs;
    struct source_reader *sources; /* of the first process that mapped it; may be NULL */
    GData *cache;                  /* what higher layers have computed from it */
    GHashTable *exports;           /* created on demand */
    Elf *elf;                      /* for the recording thread */
    struct symbols *symbols;       /* for the writer thread, which loads them on demand */
};

/* Holds each file once, however many processes map it. */
struct module_cache;

struct module_cache *module_cache_new(void);
void module_cache_free(struct module_cache *cache);

guint module_cache_get_size(const struct module_cache *cache);

/* Frees the modules that are not in `retained`. No writer may have pending frames in them. */
void module_cache_retain(struct module_cache *cache, GHashTable *retained);

/* Returns the module at `link`, owned by `cache`; NULL, with errno, if it is not an ELF file. */
struct module *module_cache_get(struct module_cache *cache, pid_t pid, const char *link,
                                const char *path);

/* Returns the vDSO, copied from the tracer's own mapping, or NULL. */
struct module *module_cache_get_vdso(struct module_cache *cache);

/* Sets `*bias` to the runtime address minus the ELF virtual address, for one code mapping. */
bool module_compute_load_bias(const struct module *module, uint64_t start, uint64_t end,
                              uint64_t offset, uint64_t *bias);

bool module_get_file_offset(const struct module *module, uint64_t address, uint64_t *offset);

/* Returns the category of the code at `address`; FRAME_USER if it may be the user's. */
enum frame_category module_get_category_at(const struct module *module, uint64_t address);

/* `name` is valid only during the call. */
typedef void (*symbol_visitor)(const char *name, uint64_t address, uint64_t size, void *data);
void module_for_each_symbol(const struct module *module, bool exported_only, symbol_visitor visitor,
                            void *data);

/* Visits the undefined symbols that are not weak. */
void module_for_each_import(const struct module *module, symbol_visitor visitor, void *data);

/* Whether `module` imports a symbol whose name starts with `prefix`. */
bool module_has_import_prefix(const struct module *module, const char *prefix);

/* Searches the module's file and its separate debug file. */
bool module_has_section(const struct module *module, const char *name);

/* Returns the address of the exported symbol `name`, or 0. */
uint64_t module_find_export(struct module *module, const char *name);

/*
 * Appends a struct probe_site to `sites` for each USDT probe `provider`:`name` whose argument
 * string ends with `arguments_suffix`.
 */
void module_find_probes(const struct module *module, const char *provider, const char *name,
                        const char *arguments_suffix, GArray *sites);
