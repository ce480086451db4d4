#include "frame_table.h"

#include "elf_file.h"
#include "frame_category.h"
#include "language.h"
#include "source_reader.h"

#include <inttypes.h>
#include <string.h>

struct code_address {
    struct module *module; /* NULL for code that is in no file */
    uint64_t address;      /* the ELF virtual address */
    enum address_role role;
};

struct named_frame {
    struct frame frame;

    /* Only for a frame of a language runtime */
    struct script_reference reference;
    const struct language_ops *language;
    struct source_reader *reader; /* may be NULL */
    GData **caches;
};

struct frame_table {
    struct trace_writer *writer;
    GHashTable *address_frames; /* frame ids by struct code_address */
    GHashTable *named_frames;   /* frame ids by format_named_frame_key() */
    GHashTable *stacks;         /* stack ids by their frame ids, as GBytes */
    GData *language_caches;     /* used only on the writer's thread */
};

static guint hash_code_address(const void *key)
{
    const struct code_address *location = key;
    return (guint)(location->address * 31 + (uintptr_t)location->module + location->role);
}

static gboolean are_code_addresses_equal(const void *a, const void *b)
{
    const struct code_address *first = a;
    const struct code_address *second = b;
    return first->module == second->module && first->address == second->address &&
           first->role == second->role;
}

struct frame_table *frame_table_new(struct trace_writer *writer)
{
    struct frame_table table = {
        writer, g_hash_table_new_full(hash_code_address, are_code_addresses_equal, g_free, nullptr),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr)};
    return g_memdup2(&table, sizeof table);
}

void frame_table_free(struct frame_table *table)
{
    if (!table)
        return;
    g_hash_table_unref(table->address_frames);
    g_hash_table_unref(table->named_frames);
    g_hash_table_unref(table->stacks);
    g_datalist_clear(&table->language_caches);
    g_free(table);
}

/* Loads lines only for user modules: libc's alone take longer than all other symbolization. */
static void lookup_symbols(struct module *module, const struct code_address *location,
                           struct frame *frame)
{
    if (!module->symbols)
        module->symbols =
            symbols_load(module->fd, module->debug_fd, module->category == FRAME_USER);
    symbols_lookup(module->symbols, location->address, location->role, frame);
}

/* The symbols of an overwritten file do not describe the code that ran. */
static void symbolize_module_address(struct module *module, const struct code_address *location,
                                     struct frame *frame)
{
    if (!elf_file_has_changed(module->fd, &module->status))
        lookup_symbols(module, location, frame);
    if (elf_file_has_changed(module->fd, &module->status)) {
        frame_clear(frame);
        *frame = (struct frame){};
    }
    frame->module = g_strdup(module->path);
    categorize_frames(
        module_get_category_at(module, location->address - (location->role == ADDRESS_RETURN)),
        frame);
    for (; frame && module->sources; frame = frame->inlined_into)
        if (frame->category == FRAME_USER && frame->file)
            frame->text = source_reader_read_line(module->sources, frame->file, frame->line);
}

static void symbolize_code_address(void *data, struct frame *frame)
{
    g_autofree struct code_address *location = data;
    g_autofree char *name =
        g_path_get_basename(location->module ? location->module->path : "[anonymous]");
    if (location->module)
        symbolize_module_address(location->module, location, frame);
    for (; frame; frame = frame->inlined_into)
        if (!frame->function)
            frame->function = g_strdup_printf("%s+0x%" PRIx64, name, location->address);
}

uint32_t frame_table_intern_address(struct frame_table *table, const struct code_map *code,
                                    uint64_t address, enum address_role role)
{
    const struct address_range *mapping =
        address_ranges_find(code->ranges, address - (role == ADDRESS_RETURN));
    struct code_address location = {mapping ? mapping->item : nullptr,
                                    address - (mapping ? mapping->value : 0), role};
    void *id;
    if (!g_hash_table_lookup_extended(table->address_frames, &location, nullptr, &id)) {
        id = GUINT_TO_POINTER(trace_writer_add_frame(table->writer, symbolize_code_address,
                                                     g_memdup2(&location, sizeof location)));
        g_hash_table_insert(table->address_frames, g_memdup2(&location, sizeof location), id);
    }
    return GPOINTER_TO_UINT(id);
}

static void resolve_script_frame(const struct named_frame *named, struct frame *frame)
{
    named->language->resolve_source(frame, &named->reference, named->reader, named->caches);
    for (; frame; frame = frame->inlined_into)
        if (frame->file && frame->category == FRAME_USER)
            frame->short_path = source_reader_shorten_path(named->reader, frame->file,
                                                           named->language->manifest_name);
}

static void complete_named_frame(void *data, struct frame *frame)
{
    g_autofree struct named_frame *named = data;
    *frame = named->frame;
    if (named->language)
        resolve_script_frame(named, frame);
    script_unref(named->reference.script);
    source_reader_unref(named->reader);
}

/* A frame that is copied from another trace has a `text`, which can distinguish it. */
static char *format_frame_key(const struct frame *frame)
{
    g_autofree char *outer = frame->inlined_into ? format_frame_key(frame->inlined_into) : nullptr;
    return g_strdup_printf("%d %u %u %u %u %s\n%s\n%s\n%s\n%s", frame->category, frame->line,
                           frame->column, frame->defined_at, frame->defined_column,
                           frame->language ?: "", frame->function, frame->file ?: "",
                           frame->text ?: "", outer ?: frame->module ?: "");
}

static char *format_named_frame_key(const struct named_frame *named)
{
    const struct script_reference *reference = &named->reference;
    g_autofree char *key = format_frame_key(&named->frame);
    if (!reference->script)
        return g_steal_pointer(&key);
    return g_strdup_printf("%llx %d %d\n%s", reference->script->header.hash,
                           reference->offsets.position, reference->offsets.definition, key);
}

/* `named` borrows its members. */
static uint32_t intern_named_frame(struct frame_table *table, struct named_frame named)
{
    g_autofree char *key = format_named_frame_key(&named);
    void *id;
    if (!g_hash_table_lookup_extended(table->named_frames, key, nullptr, &id)) {
        named.frame = frame_copy(&named.frame);
        script_ref(named.reference.script);
        source_reader_ref(named.reader);
        id = GUINT_TO_POINTER(trace_writer_add_frame(table->writer, complete_named_frame,
                                                     g_memdup2(&named, sizeof named)));
        g_hash_table_insert(table->named_frames, g_steal_pointer(&key), id);
    }
    return GPOINTER_TO_UINT(id);
}

uint32_t frame_table_intern_named(struct frame_table *table, const struct frame *frame)
{
    return intern_named_frame(table, (struct named_frame){*frame});
}

uint32_t frame_table_intern_unknown(struct frame_table *table)
{
    return frame_table_intern_named(table, &(struct frame){"unknown", .category = FRAME_LOOP});
}

uint32_t frame_table_intern_interpreted(struct frame_table *table, const struct code_map *code,
                                        const struct script_frame *script_frame)
{
    const struct language_ops *language = code->language;
    const struct frame *frame = &script_frame->frame;
    g_autofree char *path = language && frame->file && *frame->file
                                ? language->resolve_script_path(frame->file)
                                : nullptr;
    struct named_frame named = {
        {frame->function && *frame->function ? frame->function : ANONYMOUS_FUNCTION},
        .language = language,
        .reader = code->script_reader,
        .caches = &table->language_caches};
    if (language) {
        named.frame.language = language->name;
        named.reference = script_frame->reference;
    }
    if (path) {
        named.frame.file = path;
        named.frame.line = frame->line;
        named.frame.column = frame->column;
        named.frame.defined_at = frame->defined_at;
        named.frame.category = language->categorize_script(path);
    }
    return intern_named_frame(table, named);
}

uint32_t frame_table_intern_stack(struct frame_table *table, const uint32_t *frames, size_t count)
{
    g_autoptr(GBytes) key = g_bytes_new(frames, count * sizeof *frames);
    void *id = g_hash_table_lookup(table->stacks, key);
    if (!id) {
        id = GUINT_TO_POINTER(trace_writer_add_stack(table->writer, frames, count));
        g_hash_table_insert(table->stacks, g_steal_pointer(&key), id);
    }
    return GPOINTER_TO_UINT(id);
}
