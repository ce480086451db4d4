#include "script.h"

#include "v8_string.h"

enum {
    MAX_NAME_UNITS = 1024,
};

struct v8_script *v8_script_read(struct v8_heap *heap, tagged_t object)
{
    const struct v8_layout *layout = &heap->layout;
    struct v8_script script = {
        v8_string_read(heap, heap_read_word(heap, object, layout->script_name), MAX_NAME_UNITS)};
    bool is_wide;
    g_autoptr(GBytes) text = v8_string_read_units(
        heap, heap_read_word(heap, object, layout->script_source), MAX_SCRIPT_UNITS, &is_wide);
    if (text) {
        struct script_header header = {
            .is_wide = is_wide,
            .line_offset = tagged_to_integer(heap_read_word(heap, object, V8_SCRIPT_LINE_OFFSET)),
            .column_offset =
                tagged_to_integer(heap_read_word(heap, object, V8_SCRIPT_COLUMN_OFFSET))};
        script.content = script_new(header, text);
        if (script.name ||
            script_may_have_map(&script.content->header, g_bytes_get_data(text, nullptr)))
            heap->script_bytes += g_bytes_get_size(text);
        else
            g_clear_pointer(&script.content, script_unref);
    }
    return g_memdup2(&script, sizeof script);
}

void v8_script_free(struct v8_script *script)
{
    if (!script)
        return;
    g_free(script->name);
    script_unref(script->content);
    g_free(script);
}
