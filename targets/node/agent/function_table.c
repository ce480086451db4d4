#include "function_table.h"

#include "common/abi/call_names.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_FUNCTIONS = 1 << 18, /* a program can compile an unbounded number */
};

enum key_kind {
    KEY_FUNCTION,
    KEY_FRAME, /* `position` is the line and column that a frame was executing */
    KEY_ALIAS, /* `position` is the address of the original, and `script_id` a hash of the alias */
};

/* If `script_id` is 0, as for a built-in function, `position` is a hash of the name. */
struct function_key {
    int script_id;
    uint64_t position;
    enum key_kind kind;
};

struct function_entry {
    struct function_entry *next;
    struct function_key key;
    struct interpreted_function function;
    char text[];
};

const char anonymous_name[] = "(anonymous)";
static const char top_level_name[] = "(top level)";
static const struct interpreted_function unnamed_function = {"(unnamed)\0", sizeof "(unnamed)\0"};

size_t read_js_string(napi_env env, napi_value value, char *text, size_t size)
{
    if (!value || napi_get_value_string_utf8(env, value, text, size, nullptr) != napi_ok)
        text[0] = '\0';
    return strlen(text);
}

static void read_name(napi_env env, napi_value function, char name[MAX_NAME_BYTES])
{
    if (!read_js_string(env, v8_get_name(function), name, MAX_NAME_BYTES) &&
        !read_js_string(env, v8_get_inferred_name(function), name, MAX_NAME_BYTES))
        memcpy(name, anonymous_name, sizeof anonymous_name);
}

/* In older versions of V8, the isolate precedes the script name in v8::ScriptOrigin. */
static napi_value get_script_name(napi_value function)
{
    struct v8_origin origin = v8_get_origin(function);
    return origin.fields[origin.fields[0] == v8_get_current_isolate()];
}

static napi_value unbind_function(napi_env env, napi_value function)
{
    for (;;) {
        napi_value target = v8_get_bound_target(function);
        napi_valuetype type;
        if (napi_typeof(env, target, &type) != napi_ok || type != napi_function)
            return function;
        function = target;
    }
}

static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3ULL;
    return hash;
}

static uint64_t hash_name(napi_env env, napi_value function)
{
    char name[MAX_NAME_BYTES];
    read_name(env, function, name);
    return hash_text(name);
}

static uint64_t get_position(napi_value function)
{
    if (v8_get_start_position)
        return (uint32_t)v8_get_start_position(function);
    return (uint64_t)v8_get_line(function) << 32 | (uint32_t)v8_get_column(function);
}

static struct function_entry **get_bucket(struct function_table *table, struct function_key key)
{
    uint64_t hash = (key.position + ((uint64_t)key.script_id << 20)) * 0x9e3779b97f4a7c15ULL;
    return &table->buckets[(hash >> 40) % FUNCTION_BUCKET_COUNT];
}

static const struct interpreted_function *find_entry(struct function_table *table,
                                                     struct function_key key)
{
    for (struct function_entry *entry = *get_bucket(table, key); entry; entry = entry->next)
        if (entry->key.script_id == key.script_id && entry->key.position == key.position &&
            entry->key.kind == key.kind)
            return &entry->function;
    return nullptr;
}

static const struct interpreted_function *add_entry(struct function_table *table,
                                                    struct function_key key, const char *name,
                                                    const char *file,
                                                    struct interpreted_function location)
{
    size_t name_size = strlen(name) + 1;
    size_t size = name_size + strlen(file) + 1;
    struct function_entry *entry = malloc(sizeof *entry + size);
    if (!entry)
        return &unnamed_function;
    struct function_entry **bucket = get_bucket(table, key);
    location.text = entry->text;
    location.size = size;
    *entry = (struct function_entry){*bucket, key, location};
    memcpy(entry->text, name, name_size);
    memcpy(entry->text + name_size, file, size - name_size);
    *bucket = entry;
    table->count++;
    return &entry->function;
}

static const struct interpreted_function *add_function(struct function_table *table, napi_env env,
                                                       napi_value function, struct function_key key)
{
    char name[MAX_NAME_BYTES];
    char file[MAX_INTERPRETED_TEXT_BYTES - MAX_NAME_BYTES];
    if (table->count >= MAX_FUNCTIONS)
        return &unnamed_function;
    read_name(env, function, name);
    bool has_file =
        read_js_string(env, key.script_id ? get_script_name(function) : nullptr, file, sizeof file);
    struct interpreted_function location = {};
    if (has_file) {
        location.line = v8_get_line(function) + 1;
        location.column = v8_get_column(function) + 1;
    }
    if (key.script_id)
        location.script_location = script_table_locate_function(&table->scripts, env, function);
    return add_entry(table, key, name, file, location);
}

const struct interpreted_function *function_table_intern(struct function_table *table, napi_env env,
                                                         napi_value function)
{
    struct function_key key = {v8_get_script_id(function)};
    if (!key.script_id) {
        function = unbind_function(env, function);
        key.script_id = v8_get_script_id(function);
    }
    key.position = key.script_id ? get_position(function) : hash_name(env, function);
    return find_entry(table, key) ?: add_function(table, env, function, key);
}

const struct interpreted_function *function_table_intern_frame(struct function_table *table,
                                                               napi_env env, napi_value frame)
{
    struct script_location script_location = script_table_locate_frame(&table->scripts, env, frame);
    struct v8_location location = v8_get_frame_location(frame);
    struct function_key key = {v8_get_frame_script_id(frame),
                               (uint64_t)location.line << 32 | (uint32_t)location.column,
                               KEY_FRAME};
    const struct interpreted_function *existing = find_entry(table, key);
    if (existing || table->count >= MAX_FUNCTIONS)
        return existing ?: &unnamed_function;
    char name[MAX_NAME_BYTES];
    char file[MAX_INTERPRETED_TEXT_BYTES - MAX_NAME_BYTES];
    bool has_name = read_js_string(env, v8_get_frame_function_name(frame), name, sizeof name);
    bool has_file = read_js_string(env, v8_get_frame_script_name(frame), file, sizeof file);
    return add_entry(table, key, has_name ? name : anonymous_name, file,
                     (struct interpreted_function){.line = has_file ? location.line + 1 : 0,
                                                   .column = has_file ? location.column + 1 : 0,
                                                   .script_location = script_location});
}

const struct interpreted_function *
function_table_intern_alias(struct function_table *table,
                            const struct interpreted_function *original, const char *alias)
{
    struct function_key key = {(int)hash_text(alias), (uintptr_t)original, KEY_ALIAS};
    const struct interpreted_function *existing = find_entry(table, key);
    if (existing || table->count >= MAX_FUNCTIONS)
        return existing ?: &unnamed_function;
    struct interpreted_function location = *original;
    if (strcmp(alias, original->text) != 0) /* or a source map would restore the function's name */
        location.script_location.offsets.definition = UNKNOWN_SCRIPT_OFFSET;
    return add_entry(table, key, alias, function_get_file(original), location);
}

const struct interpreted_function *function_table_add_top_level(struct function_table *table,
                                                                napi_env env, napi_value file)
{
    char path[MAX_INTERPRETED_TEXT_BYTES - MAX_NAME_BYTES];
    bool has_file = read_js_string(env, file, path, sizeof path);
    return add_entry(table, (struct function_key){.script_id = -1}, top_level_name, path,
                     (struct interpreted_function){.line = has_file});
}

const struct interpreted_function *function_table_intern_synthetic(struct function_table *table,
                                                                   const char *name)
{
    struct function_key key = {.script_id = -2, hash_text(name)};
    return find_entry(table, key)
               ?: add_entry(table, key, name, SYNTHETIC_FILE_NAME, (struct interpreted_function){});
}

const char *function_get_file(const struct interpreted_function *function)
{
    return strchr(function->text, '\0') + 1;
}

bool function_is_node_internal(const struct interpreted_function *function)
{
    return strncmp(function_get_file(function), "node:", strlen("node:")) == 0;
}

bool function_is_in_package(const struct interpreted_function *function)
{
    return strstr(function_get_file(function), "/node_modules/");
}

void function_table_clear(struct function_table *table)
{
    script_table_clear(&table->scripts);
    for (size_t i = 0; i < FUNCTION_BUCKET_COUNT; i++) {
        for (struct function_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
}
