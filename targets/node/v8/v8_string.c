#include "v8_string.h"

#include <string.h>

enum {
    MAX_SEGMENTS = 1024,
};

/* A range of a string's code units, and its destination in the result. */
struct string_segment {
    tagged_t string;
    uint32_t start;
    uint32_t count;
    uint8_t *output;
    size_t output_width; /* of a unit, in bytes */
};

/*
 * During garbage collection, a moved string is intact except that its map is a forwarding address.
 */
static int read_string_type(const struct v8_heap *heap, tagged_t string)
{
    int type = heap_read_type(heap, string);
    if (type < 0)
        type = heap_read_type(heap, heap_read_word(heap, string, 0) + 1);
    return type < V8_FIRST_NONSTRING_TYPE ? type : -1;
}

bool v8_is_string(const struct v8_heap *heap, tagged_t object)
{
    return tagged_is_object(object) && read_string_type(heap, object) >= 0;
}

bool v8_is_optional_string(const struct v8_heap *heap, tagged_t object)
{
    return v8_is_string(heap, object) || heap_check_type(heap, object, heap->layout.type_oddball);
}

uint32_t v8_string_get_length(const struct v8_heap *heap, tagged_t string)
{
    return heap_read_u32(heap, string, heap->layout.string_length);
}

static bool copy_units(const struct v8_heap *heap, uint64_t address, int type,
                       struct string_segment segment)
{
    size_t width = type & V8_STRING_ONE_BYTE ? 1 : 2;
    if (width > segment.output_width ||
        !read_process_memory(heap->pid, address + segment.start * width, segment.output,
                             segment.count * width))
        return false;
    for (uint32_t i = segment.count; width < segment.output_width && i-- > 0;)
        ((gunichar2 *)segment.output)[i] = segment.output[i];
    return true;
}

static void split_cons(const struct v8_heap *heap, struct string_segment segment, GArray *pending)
{
    tagged_t first = heap_read_word(heap, segment.string, heap->layout.string_first);
    tagged_t second = heap_read_word(heap, segment.string, heap->layout.string_second);
    uint32_t first_length = v8_string_get_length(heap, first);
    uint32_t first_count =
        segment.start < first_length ? MIN(segment.count, first_length - segment.start) : 0;
    struct string_segment halves[] = {
        {first, segment.start, first_count, segment.output, segment.output_width},
        {second, segment.start + first_count - first_length, segment.count - first_count,
         segment.output + first_count * segment.output_width, segment.output_width}};
    g_array_append_vals(pending, halves, G_N_ELEMENTS(halves));
}

/* Copies `segment`, or appends the segments that it consists of to `pending`. */
static bool process_segment(const struct v8_heap *heap, struct string_segment segment,
                            GArray *pending)
{
    const struct v8_layout *layout = &heap->layout;
    int type = read_string_type(heap, segment.string);
    if (type < 0 ||
        (uint64_t)segment.start + segment.count > v8_string_get_length(heap, segment.string))
        return false;
    switch (type & V8_STRING_REPRESENTATION_MASK) {
    case V8_STRING_SEQUENTIAL:
        return copy_units(heap, segment.string - 1 + layout->string_characters, type, segment);
    case V8_STRING_EXTERNAL:
        return !(type & V8_STRING_UNCACHED) &&
               copy_units(heap,
                          heap_read_word(heap, segment.string, layout->string_resource + V8_WORD),
                          type, segment);
    case V8_STRING_CONS:
        split_cons(heap, segment, pending);
        return true;
    case V8_STRING_SLICED: /* parent and offset are at the offsets of a cons string's halves */
        segment.start +=
            tagged_to_integer(heap_read_word(heap, segment.string, layout->string_second));
        [[fallthrough]];
    case V8_STRING_THIN:
        segment.string = heap_read_word(heap, segment.string, layout->string_first);
        g_array_append_val(pending, segment);
        return true;
    default:
        return false;
    }
}

static GArray *read_range(const struct v8_heap *heap, tagged_t string, uint32_t start,
                          uint32_t count, size_t width)
{
    if (read_string_type(heap, string) < 0 || count == 0)
        return nullptr;
    g_autoptr(GArray) units = g_array_set_size(g_array_new(false, false, width), count);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct string_segment));
    g_array_append_vals(
        pending, &(struct string_segment){string, start, count, (uint8_t *)units->data, width}, 1);
    for (guint i = 0; i < pending->len; i++) {
        struct string_segment segment = g_array_index(pending, struct string_segment, i);
        if (i >= MAX_SEGMENTS || (segment.count && !process_segment(heap, segment, pending)))
            return nullptr;
    }
    return g_steal_pointer(&units);
}

GBytes *v8_string_read_units(struct v8_heap *heap, tagged_t string, uint32_t max_units,
                             bool *is_wide)
{
    uint32_t length = v8_string_get_length(heap, string);
    *is_wide = !(read_string_type(heap, string) & V8_STRING_ONE_BYTE);
    size_t width = *is_wide ? sizeof(gunichar2) : 1;
    GArray *units = length <= max_units && heap_reserve_quota(heap, length * width)
                        ? read_range(heap, string, 0, length, width)
                        : nullptr;
    return units ? g_bytes_new_take(g_array_free(units, false), length * width) : nullptr;
}

char *v8_string_read(const struct v8_heap *heap, tagged_t string, uint32_t max_units)
{
    uint32_t length = v8_string_get_length(heap, string);
    g_autoptr(GArray) units =
        read_range(heap, string, 0, MIN(length, max_units), sizeof(gunichar2));
    glong units_read; /* requesting it makes GLib drop a trailing partial surrogate pair */
    return units ? g_utf16_to_utf8((gunichar2 *)units->data, units->len, &units_read, nullptr,
                                   nullptr)
                 : nullptr;
}

static bool is_word_unit(const GArray *units, guint index)
{
    gunichar2 unit = index < units->len ? g_array_index(units, gunichar2, index) : ' ';
    return unit == '_' || unit == '$' || g_unichar_isalnum(unit);
}

bool v8_string_contains_word(const struct v8_heap *heap, tagged_t string, uint32_t start,
                             uint32_t count, const char *word)
{
    glong length = 0;
    g_autofree gunichar2 *query = g_utf8_to_utf16(word, -1, nullptr, &length, nullptr);
    g_autoptr(GArray) units = read_range(heap, string, start, count, sizeof(gunichar2));
    for (glong index = (glong)count - length; units && query && length > 0 && index >= 0; index--)
        if (memcmp(&g_array_index(units, gunichar2, index), query, length * sizeof *query) == 0 &&
            !is_word_unit(units, index - 1) && !is_word_unit(units, index + length))
            return true;
    return false;
}
