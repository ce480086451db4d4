#include "markers.h"

/* Each overflow raises `min_length_ns` by a fraction of itself, plus a constant. */
enum {
    GROWTH_DIVISOR = 8,
    MIN_GROWTH_NS = 64,
};

void marker_list_init(struct marker_list *list, uint32_t capacity)
{
    *list = (struct marker_list){g_array_new(false, false, sizeof(struct timeline_marker)),
                                 capacity, 0};
}

void marker_list_clear(struct marker_list *list)
{
    g_array_unref(list->markers);
}

static void raise_min_length(struct marker_list *list)
{
    struct timeline_marker *markers = (struct timeline_marker *)list->markers->data;
    guint kept_count = 0;
    list->min_length_ns += list->min_length_ns / GROWTH_DIVISOR + MIN_GROWTH_NS;
    for (guint i = 0; i < list->markers->len; i++)
        if (time_range_get_length(markers[i].range) >= list->min_length_ns)
            markers[kept_count++] = markers[i];
    g_array_set_size(list->markers, kept_count);
}

void marker_list_add(struct marker_list *list, struct timeline_marker marker)
{
    if (time_range_get_length(marker.range) >= list->min_length_ns)
        g_array_append_val(list->markers, marker);
    while (list->markers->len > list->capacity)
        raise_min_length(list);
}

void marker_list_add_within(struct marker_list *list, const struct marker_list *source,
                            struct time_range window)
{
    list->min_length_ns = MAX(list->min_length_ns, source->min_length_ns);
    for (guint i = 0; i < source->markers->len; i++)
        if (time_range_get_length(time_range_intersect(marker_list_get(source, i)->range, window)))
            marker_list_add(list, *marker_list_get(source, i));
}
