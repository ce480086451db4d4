/*
 * The input is a script, a form feed and a source map. The map is decoded alone, and is then
 * attached to the script as a data: URL, through which frames at several offsets are resolved.
 */
#include "targets/node/source_map/source_map.h"
#include "fuzz.h"
#include "targets/node/target.h"

#include <string.h>

enum {
    SEARCHED_LINES = 4,
    SEARCHED_COLUMNS = 16,
    FRAME_COUNT = 12,
};

static void search_map(GBytes *json)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(source_map_t) map = source_map_parse(json, &error);
    g_assert(!map != !error);
    for (uint32_t i = 0; map && i < SEARCHED_LINES * SEARCHED_COLUMNS; i++) {
        struct text_position position = {i / SEARCHED_COLUMNS, i % SEARCHED_COLUMNS * 3};
        struct mapping mapping = source_map_find_mapping(map, position);
        g_assert(mapping.generated_column <= position.column);
    }
}

static void resolve_frames(GBytes *text, bool is_wide, int32_t code_length)
{
    struct script *script = script_new((struct script_header){.is_wide = is_wide}, text);
    GData *caches = nullptr;
    for (int32_t i = 0; i < FRAME_COUNT; i++) {
        struct frame frame = {g_strdup(i % 2 ? "f" : ANONYMOUS_FUNCTION), g_strdup("/app/a.js")};
        struct script_offsets offsets = {code_length * i / (FRAME_COUNT - 2) - 1, i};
        node_resolve_source(&frame, &(struct script_reference){script, offsets}, nullptr, &caches);
        g_assert(g_utf8_validate(frame.function, -1, nullptr));
        g_assert(!frame.text || g_utf8_validate(frame.text, -1, nullptr));
        g_assert(!frame.text || g_utf8_strlen(frame.text, -1) <= MAX_QUOTED_BYTES);
        frame_clear(&frame);
    }
    g_datalist_clear(&caches);
    script_unref(script);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *separator = memchr(data, '\f', size);
    size_t code_size = separator ? (size_t)(separator - data) : size;
    size_t map_offset = MIN(code_size + 1, size);
    g_autoptr(GBytes) json = g_bytes_new(data + map_offset, size - map_offset);
    g_autofree char *encoded = g_base64_encode(data + map_offset, size - map_offset);
    GString *script = g_string_new_len((const char *)data, (gssize)code_size);
    if (map_offset < size)
        g_string_append_printf(script, "\n//# sourceMappingURL=data:;base64,%s", encoded);
    g_autoptr(GBytes) narrow = g_string_free_to_bytes(script);
    g_autoptr(text_t) decoded = text_new_from_utf8(narrow);
    search_map(json);
    resolve_frames(decoded->bytes, decoded->is_wide, (int32_t)code_size);
    return 0;
}
