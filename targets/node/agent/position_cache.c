#include "position_cache.h"

#include <string.h>

enum {
    MAX_TRACE_FRAMES = 4,     /* up to three of the hooks, and the frame sought */
    TRACE_OPTIONS = 0x10f,    /* kOverview, and kExposeFramesAcrossSecurityOrigins for node:vm */
    FULL_COLLECTION = 1 << 2, /* v8::kGCTypeMarkSweepCompact */
};

static const char hook_dispatcher_file[] = "node:internal/promise_hooks";

/* Only a full collection moves or frees code and bytecode. */
static void count_collection(void *isolate, int type, int flags, void *data)
{
    ((struct position_cache *)data)->collection_count++;
}

bool position_cache_start(struct position_cache *cache, struct function_table *functions)
{
    if (!v8_capture_stack || !v8_get_frame_count || !v8_get_frame || !v8_get_frame_script_id ||
        !v8_get_frame_function_name || !v8_get_frame_script_name || !v8_get_frame_location ||
        !v8_add_gc_epilogue || !v8_remove_gc_epilogue)
        return false;
    cache->functions = functions;
    cache->isolate = v8_get_current_isolate();
    v8_add_gc_epilogue(cache->isolate, count_collection, cache, FULL_COLLECTION);
    return true;
}

void position_cache_stop(struct position_cache *cache)
{
    if (cache->isolate)
        v8_remove_gc_epilogue(cache->isolate, count_collection, cache);
}

/* Returns NULL if `index` is past the outermost frame of `trace`. */
static napi_value get_frame(const struct position_cache *cache, napi_value trace, int index)
{
    return index < v8_get_frame_count(trace) ? v8_get_frame(trace, cache->isolate, index) : nullptr;
}

static bool share_script(napi_value frame, napi_value other)
{
    return v8_get_frame_script_id(frame) == v8_get_frame_script_id(other);
}

static bool is_hook_dispatcher(napi_env env, napi_value frame)
{
    char file[sizeof hook_dispatcher_file + 1];
    read_js_string(env, v8_get_frame_script_name(frame), file, sizeof file);
    return strcmp(file, hook_dispatcher_file) == 0;
}

static const struct interpreted_function *capture_position(struct position_cache *cache,
                                                           napi_env env)
{
    napi_value trace = v8_capture_stack(cache->isolate, MAX_TRACE_FRAMES, TRACE_OPTIONS);
    napi_value hook = get_frame(cache, trace, 0);
    napi_value frame;
    int index = 1;
    while ((frame = get_frame(cache, trace, index)) &&
           (share_script(frame, hook) || is_hook_dispatcher(env, frame)))
        index++;
    return frame ? function_table_intern_frame(cache->functions, env, frame) : nullptr;
}

/* In a compiled frame the bytecode's slots hold other values, which could only cause a miss. */
static struct code_position read_code_position(const struct position_cache *cache,
                                               struct stack_cursor cursor)
{
    if (cache->interpreter_pc && cursor.pc != cache->interpreter_pc)
        return (struct code_position){cursor.pc};
    return (struct code_position){cursor.pc, cursor.frame[FRAME_BYTECODE],
                                  cursor.frame[FRAME_BYTECODE_OFFSET]};
}

const struct interpreted_function *position_cache_find(struct position_cache *cache, napi_env env,
                                                       struct stack_cursor cursor)
{
    if (!cursor.frame)
        return capture_position(cache, env);
    struct code_position key = read_code_position(cache, cursor);
    uint64_t collection_count = cache->collection_count;
    uint64_t hash = (key.pc + key.bytecode + (key.bytecode_offset >> 32)) * 0x9e3779b97f4a7c15ULL;
    struct cached_position *entry = &cache->entries[(hash >> 40) % POSITION_CACHE_SIZE];
    if (entry->collection_count != collection_count || memcmp(&entry->key, &key, sizeof key) != 0)
        *entry = (struct cached_position){key, collection_count, capture_position(cache, env)};
    return entry->position;
}
