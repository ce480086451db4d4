#include "script_table.h"

#include "function_table.h"
#include "v8_objects.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_SCRIPTS = 1 << 16, /* a program can compile an unbounded number */
};

struct script_entry {
    struct script_entry *next;
    int id;
    uint32_t file_offset; /* of its header; 0 if it could not be copied */
    struct script_entry *next_by_hash;
    uint64_t hash;
};

/* One call is faster than a page fault for each page. */
static void populate_pages(void *start, size_t size)
{
    size_t page_offset = (uintptr_t)start % getpagesize();
    madvise((char *)start - page_offset, page_offset + size, MADV_POPULATE_WRITE);
}

/* Node-API appends a NUL to the text. */
static size_t get_record_size(const struct script_header *header)
{
    size_t size = sizeof *header + script_header_get_text_size(header) + sizeof(char16_t);
    return (size + alignof(struct script_header) - 1) & -alignof(struct script_header);
}

/* Writes `script` after the used part of the area. Returns NULL if it does not fit. */
static const struct script_header *write_script(const struct script_table *table, napi_env env,
                                                struct v8_script script)
{
    size_t length;
    if (napi_get_value_string_utf16(env, script.source, nullptr, 0, &length) != napi_ok ||
        length > MAX_SCRIPT_UNITS)
        return nullptr;
    struct script_header content = {0, length, !v8_is_one_byte(script.source), script.line_offset,
                                    script.column_offset};
    if (get_record_size(&content) > table->emitter->settings.script_area_size - table->used_bytes)
        return nullptr;
    struct script_header *header =
        (void *)((char *)(table->emitter->batch + 1) + table->used_bytes);
    populate_pages(header, get_record_size(&content));
    void *text = header + 1;
    if ((content.is_wide
             ? napi_get_value_string_utf16(env, script.source, text, length + 1, nullptr)
             : napi_get_value_string_latin1(env, script.source, text, length + 1, nullptr)) !=
        napi_ok)
        return nullptr;
    content.hash = compute_script_hash(&content, text);
    *header = content;
    return header;
}

/* A test runner compiles the same text again for each test file, so an equal copy is reused. */
static void store_script(struct script_table *table, struct script_entry *entry,
                         const struct script_header *header)
{
    struct script_entry **bucket = &table->hash_buckets[header->hash % SCRIPT_BUCKET_COUNT];
    for (const struct script_entry *other = *bucket; other; other = other->next_by_hash) {
        if (other->hash == header->hash) {
            entry->file_offset = other->file_offset;
            return;
        }
    }
    entry->file_offset = sizeof(struct batch) + table->used_bytes;
    entry->hash = header->hash;
    entry->next_by_hash = *bucket;
    *bucket = entry;
    table->used_bytes += get_record_size(header);
}

/* Node's own scripts have no source map, and their text is never shown. */
static void copy_script(struct script_table *table, napi_env env, struct script_entry *entry,
                        struct v8_script script)
{
    char prefix[sizeof "node:"];
    bool has_name = read_js_string(env, script.name, prefix, sizeof prefix);
    if (!script.source || strcmp(prefix, "node:") == 0)
        return;
    const struct script_header *header = write_script(table, env, script);
    if (header && (has_name || script_may_have_map(header, header + 1)))
        store_script(table, entry, header);
}

/* `owner` is a function or a v8::StackFrame, and `id` that of its script. */
static uint32_t intern_script(struct script_table *table, napi_env env, napi_value owner, int id)
{
    struct script_entry **bucket = &table->buckets[(unsigned)id % SCRIPT_BUCKET_COUNT];
    struct script_entry *entry = *bucket;
    while (entry && entry->id != id)
        entry = entry->next;
    if (entry)
        return entry->file_offset;
    if (table->count >= MAX_SCRIPTS || !(entry = malloc(sizeof *entry)))
        return 0;
    *entry = (struct script_entry){*bucket, id};
    copy_script(table, env, entry, v8_read_script(env, owner));
    *bucket = entry;
    table->count++;
    return entry->file_offset;
}

struct script_location script_table_locate_function(struct script_table *table, napi_env env,
                                                    napi_value function)
{
    int32_t definition = v8_read_definition_offset(function);
    if (definition == UNKNOWN_SCRIPT_OFFSET)
        return (struct script_location){};
    return (struct script_location){intern_script(table, env, function, v8_get_script_id(function)),
                                    {definition, definition}};
}

struct script_location script_table_locate_frame(struct script_table *table, napi_env env,
                                                 napi_value frame)
{
    struct script_offsets offsets = v8_read_frame_offsets(frame);
    if (offsets.position == UNKNOWN_SCRIPT_OFFSET)
        return (struct script_location){};
    return (struct script_location){intern_script(table, env, frame, v8_get_frame_script_id(frame)),
                                    offsets};
}

void script_table_clear(struct script_table *table)
{
    for (size_t i = 0; i < SCRIPT_BUCKET_COUNT; i++) {
        for (struct script_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
}
