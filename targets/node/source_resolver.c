/* Converts the offsets of a JavaScript frame to its original file, line, name and text. */
#include "target.h"
#include "targets/node/source_map/function_head.h"
#include "targets/node/source_map/loaded_script.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_CACHED_BYTES = 256 << 20,
    MAX_NAME_BYTES = 256,
};

struct script_cache {
    GHashTable *scripts; /* struct loaded_script, by hash and path */
    size_t size;         /* in bytes */
};

struct resolution {
    struct loaded_script *script;
    struct source_reader *reader;
    struct script_offsets offsets;
};

/* A position in an original source. */
struct original {
    const struct loaded_source *source; /* NULL if the generated code has no original */
    struct text_position position;
    bool has_text; /* `offset` is valid in source->text */
    uint32_t offset;
    uint32_t segment_offset; /* in the generated text */
    struct json_string name;
};

static void free_cache(void *data)
{
    g_autofree struct script_cache *cache = data;
    g_hash_table_unref(cache->scripts);
}

static struct script_cache *get_cache(GData **caches)
{
    struct script_cache *cache = g_datalist_get_data(caches, node_language.name);
    if (!cache) {
        cache = g_new0(struct script_cache, 1);
        cache->scripts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                               (GDestroyNotify)loaded_script_free);
        g_datalist_set_data_full(caches, node_language.name, cache, free_cache);
    }
    return cache;
}

static gboolean is_other_script(void *key, void *script, void *current)
{
    return script != current;
}

/* The script in use stays, so that one above the limit is not loaded again for each frame. */
static void add_to_cache_size(struct script_cache *cache, const struct loaded_script *current,
                              size_t added_size)
{
    cache->size += added_size;
    if (cache->size <= MAX_CACHED_BYTES)
        return;
    g_hash_table_foreach_remove(cache->scripts, is_other_script, (void *)current);
    cache->size = current->size;
}

static bool is_valid_offset(const struct resolution *resolution, int32_t offset)
{
    return offset >= 0 && (uint32_t)offset <= resolution->script->text->length;
}

static struct original find_original(const struct resolution *resolution, int32_t offset)
{
    struct original original = {};
    if (!is_valid_offset(resolution, offset))
        return original;
    struct mapping mapping =
        loaded_script_map_offset(resolution->script, offset, &original.segment_offset);
    const struct loaded_source *source =
        mapping.source
            ? loaded_script_get_source(resolution->script, mapping.source, resolution->reader)
            : nullptr;
    if (!source || !source->path)
        return original;
    original.source = source;
    original.position = mapping.original;
    original.name = mapping.name;
    original.has_text =
        source->text && text_find_offset(source->text, mapping.original, &original.offset);
    return original;
}

static void set_position(struct frame *frame, struct text_position position)
{
    frame->line = position.line + 1;
    frame->column = position.column + 1;
}

static void set_definition(struct frame *frame, struct text_position position)
{
    frame->defined_at = position.line + 1;
    frame->defined_column = position.column + 1;
}

static void set_text(struct frame *frame, const struct text *text, uint32_t offset)
{
    frame->text = text_quote(text, offset);
    frame->is_on_long_line = text_is_long_line(text, offset);
}

static bool is_top_level(const struct frame *frame)
{
    return g_str_equal(frame->function, TOP_LEVEL_FUNCTION);
}

/* Code that was evaluated from a string may contain the program's data, so it is never quoted. */
static void set_generated_location(struct frame *frame, const struct resolution *resolution)
{
    const struct loaded_script *script = resolution->script;
    struct script_offsets offsets = resolution->offsets;
    if (!frame->file)
        return;
    if (is_valid_offset(resolution, offsets.definition) && !is_top_level(frame))
        set_definition(frame, loaded_script_get_position(script, offsets.definition));
    if (!is_valid_offset(resolution, offsets.position))
        return;
    set_position(frame, loaded_script_get_position(script, offsets.position));
    if (g_path_is_absolute(frame->file))
        set_text(frame, script->stripped_file ?: script->text, offsets.position);
}

/* Code without an original is a helper of the compiler or the bundler. */
static void set_helper_location(struct frame *frame, const struct resolution *resolution)
{
    frame->category = FRAME_PACKAGE;
    if (resolution->script->origin == ORIGIN_FILE)
        set_generated_location(frame, resolution);
    else /* the generated line is not a line of that file */
        frame->line = frame->column = 0;
}

/* V8 infers names such as "exports.handler". */
static const char *get_unqualified_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* Only a segment that starts in the function's head is about the function. */
static char *find_original_name(const struct frame *frame, const struct resolution *resolution,
                                const struct original *definition)
{
    struct function_head head =
        find_generated_head(resolution->script->text, resolution->offsets.definition,
                            get_unqualified_name(frame->function));
    struct original token = find_original(resolution, head.has_name ? (int32_t)head.name_offset
                                                                    : UNKNOWN_SCRIPT_OFFSET);
    if (token.name.size && token.name.size <= MAX_NAME_BYTES && token.segment_offset >= head.start)
        return json_string_decode_utf8(token.name);
    return definition->has_text && definition->segment_offset >= head.start
               ? read_declared_name(definition->source->text, definition->offset)
               : nullptr;
}

/* `name` is NULL if the function keeps its generated name. */
static void set_function_name(struct frame *frame, char *name)
{
    frame->generated_name = frame->function;
    frame->function = name ?: g_strdup(frame->generated_name);
}

static void set_source(struct frame *frame, const struct loaded_source *source)
{
    g_free(frame->file);
    frame->file = g_strdup(source->path);
    if (frame->category == FRAME_USER)
        frame->category = source->is_ignored ? FRAME_PACKAGE : node_categorize_script(source->path);
}

/*
 * A bundler merges the top levels of its modules, and a minifier moves the body of a function into
 * its only caller. Returns a frame for the code at `position` if it was inlined into `frame`, and
 * otherwise one without a `function`.
 */
static struct frame find_inlined_frame(const struct frame *frame,
                                       const struct resolution *resolution,
                                       const struct original *position)
{
    bool is_same_file = g_strcmp0(frame->file, position->source->path) == 0;
    bool follows_definition =
        is_same_file && !is_top_level(frame) && position->position.line + 1 >= frame->defined_at;
    struct frame inlined = {.defined_at = 1, .language = frame->language};
    uint32_t name_offset;
    if (position->has_text &&
        text_is_long_line(resolution->script->text, resolution->offsets.position))
        inlined.function =
            find_enclosing_declaration(position->source->text, position->offset,
                                       follows_definition ? frame->defined_at : 0, &name_offset);
    if (is_same_file && g_strcmp0(inlined.function, frame->function) == 0)
        g_clear_pointer(&inlined.function, g_free);
    if (inlined.function)
        set_definition(&inlined, text_get_position(position->source->text, name_offset));
    else if (!is_same_file)
        inlined.function = g_strdup(is_top_level(frame) ? TOP_LEVEL_FUNCTION : UNNAMED_FUNCTION);
    return inlined;
}

static void set_original_function(struct frame *frame, const struct resolution *resolution,
                                  const struct original *definition)
{
    set_definition(frame, definition->position);
    set_source(frame, definition->source);
    set_function_name(frame, find_original_name(frame, resolution, definition));
}

static void set_original_position(struct frame *frame, const struct original *position)
{
    set_source(frame, position->source);
    set_position(frame, position->position);
    if (position->has_text)
        set_text(frame, position->source->text, position->offset);
}

/*
 * A minifier replaces the call of a function by "function(){...}()". That call has no segment, and
 * the one before it is in the function's body.
 */
static struct original find_original_position(const struct resolution *resolution)
{
    const struct text *text = resolution->script->text;
    uint32_t offset = resolution->offsets.position;
    struct original position = find_original(resolution, resolution->offsets.position);
    bool calls_function_expression =
        text_get_unit(text, offset - 1) == '}' && text_get_unit(text, offset) == '(';
    return calls_function_expression && position.segment_offset + 1 < offset ? (struct original){}
                                                                             : position;
}

static void set_original_location(struct frame *frame, const struct resolution *resolution)
{
    enum frame_category script_category = frame->category;
    struct original position = find_original_position(resolution);
    struct original definition = find_original(
        resolution, is_top_level(frame) ? UNKNOWN_SCRIPT_OFFSET : resolution->offsets.definition);
    if (!position.source && !definition.source && !is_top_level(frame)) {
        set_helper_location(frame, resolution);
        return;
    }
    frame->line = frame->column = 0;
    frame->defined_at = 1;
    if (definition.source)
        set_original_function(frame, resolution, &definition);
    else if (position.source && !is_top_level(frame)) /* the wrapper of a module */
        set_source(frame, position.source);
    if (!position.source)
        return;
    /* A step of V8's own, such as "Promise.all", has a position but is no function there. */
    bool is_function =
        is_top_level(frame) || resolution->offsets.definition != UNKNOWN_SCRIPT_OFFSET;
    struct frame inlined =
        is_function ? find_inlined_frame(frame, resolution, &position) : (struct frame){};
    if (inlined.function) {
        inlined.generated_name = g_strdup(frame->generated_name);
        inlined.inlined_into = g_memdup2(frame, sizeof *frame);
        *frame = inlined;
    }
    frame->category = script_category;
    set_original_position(frame, &position);
}

/* Most packages omit the maps that their files name, so only the user's scripts get a notice. */
static void resolve_frame(struct frame *frame, const struct resolution *resolution)
{
    const struct loaded_script *script = resolution->script;
    if (resolution->offsets.definition == 0 && g_str_equal(frame->function, ANONYMOUS_FUNCTION)) {
        g_free(frame->function); /* V8's API gives a top level no name */
        frame->function = g_strdup(TOP_LEVEL_FUNCTION);
    }
    if (is_top_level(frame))
        frame->defined_at = 1;
    if (script->map_error && frame->category == FRAME_USER && frame->file)
        frame->map_error = g_strdup(script->map_error);
    if (script->map && (resolution->offsets.position != UNKNOWN_SCRIPT_OFFSET ||
                        resolution->offsets.definition != UNKNOWN_SCRIPT_OFFSET))
        set_original_location(frame, resolution);
    else if (script->text)
        set_generated_location(frame, resolution);
}

static void resolve_with_cache(struct frame *frame, const struct script_reference *reference,
                               struct source_reader *reader, GData **caches)
{
    struct script_cache *cache = get_cache(caches);
    g_autofree char *key = g_strdup_printf(
        "%" PRIx64 " %s", (uint64_t)reference->script->header.hash, frame->file ?: "");
    struct loaded_script *script = g_hash_table_lookup(cache->scripts, key);
    size_t previous_size = script ? script->size : 0;
    if (!script) {
        script = loaded_script_new(reference->script, frame->file, reader);
        g_hash_table_insert(cache->scripts, g_steal_pointer(&key), script);
    }
    resolve_frame(frame, &(struct resolution){script, reader, reference->offsets});
    add_to_cache_size(cache, script, script->size - previous_size);
}

/* The main script's callback is recorded before V8 has compiled it, so it never has a script. */
void node_resolve_source(struct frame *frame, const struct script_reference *reference,
                         struct source_reader *reader, GData **caches)
{
    if (reference->script)
        resolve_with_cache(frame, reference, reader, caches);
    else if (frame->category == FRAME_USER && frame->file && g_path_is_absolute(frame->file) &&
             !is_top_level(frame))
        frame->map_error = g_strdup("its text cannot be read from the process, or exceeds a limit");
}
