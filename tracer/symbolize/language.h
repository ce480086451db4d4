/* The interface of a language runtime, whose frames the native unwinder cannot name. */
#pragma once

#include "script.h"
#include "source_reader.h"
#include "unwind.h"

/* The state of one process. Each language defines it. */
struct language_instance;

struct language_attachment {
    struct language_instance *instance;
    struct language_config config; /* for the language's eBPF hook */
    const char *runtime_name;
    char *unsupported_version; /* NULL if it is supported. The caller frees it. */
};

/* Its strings are borrowed until the next call. A frame whose `language` is NULL is synthetic. */
struct frame_list {
    struct script_frame frames[MAX_INLINED_FRAMES];
    size_t count;
};

enum frame_action {
    FRAME_KEEP_NATIVE, /* the native frame comes first, then those of the list */
    FRAME_REPLACE,
};

struct language_ops {
    const char *name;          /* stored in each frame */
    const char *manifest_name; /* of the file that marks the directory of a project */
    bool uses_anonymous_code;  /* JIT: unwind through addresses that no module maps */

    /* Whether `module` contains the runtime. Called once for each file. */
    bool (*match_module)(struct module *module);

    struct language_attachment (*attach_process)(pid_t pid, struct module *module);
    void (*detach_process)(struct language_instance *instance);

    /* Caches the functions in `copy` while the process is alive. Returns whether it has any. */
    bool (*prefetch_stack)(struct language_instance *instance, const struct stack_copy *copy);

    /* Called for each `index` in turn, from 0. Appends to `output`, innermost first. */
    enum frame_action (*symbolize_frame)(struct language_instance *instance,
                                         const struct unwound_stack *stack, size_t index,
                                         struct frame_list *output);

    /* Called after the last frame. Returns a hash that is constant during one callback, or 0. */
    uint32_t (*compute_invocation_hash)(struct language_instance *instance,
                                        const struct unwound_stack *stack);

    /* Returns the path for the runtime's `script_name`, or NULL. The caller frees it. */
    char *(*resolve_script_path)(const char *script_name);
    enum frame_category (*categorize_script)(const char *path);

    /*
     * Completes `frame` from its script, on the writer's thread: its position, text and original
     * source. The script and `reader` may be NULL. The language may keep data in `caches`, under
     * its name.
     */
    void (*resolve_source)(struct frame *frame, const struct script_reference *reference,
                           struct source_reader *reader, GData **caches);
};

/* NULL-terminated, in cli/registry.c. */
extern const struct language_ops *const languages[];
