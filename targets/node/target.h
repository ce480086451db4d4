/* Node.js: JavaScript frames from V8's heap, and callbacks from a preloaded agent. */
#pragma once

#include "tracer/loops/loop_kind.h"
#include "tracer/symbolize/frame_category.h"
#include "tracer/symbolize/language.h"

extern const struct language_ops node_language;
extern const struct loop_kind_ops node_loop_kind;
extern const struct category_rule node_category_rules[];

enum frame_category node_categorize_script(const char *path);
void node_resolve_source(struct frame *frame, const struct script_reference *reference,
                         struct source_reader *reader, GData **caches);

static inline bool module_is_node(struct module *module)
{
    return module->language == &node_language;
}
