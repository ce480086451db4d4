#include "code_map.h"

#include "language.h"
#include "source_reader.h"
#include "tracer/os/proc.h"
#include "unwind.h"

#include <string.h>

void code_map_init(struct code_map *map, pid_t pid)
{
    *map = (struct code_map){address_ranges_new(), .pid = pid};
}

void code_map_clear(struct code_map *map)
{
    if (map->language_instance)
        map->language->detach_process(map->language_instance);
    unwinder_free(map->unwinder);
    source_reader_unref(map->script_reader);
    g_array_unref(map->ranges);
}

const struct address_range *code_map_find_runtime(const struct code_map *map)
{
    const struct address_range *largest = nullptr;
    for (guint i = 0; i < map->ranges->len; i++) {
        const struct address_range *range = &g_array_index(map->ranges, struct address_range, i);
        if (((const struct module *)range->item)->language &&
            (!largest || range->end - range->start > largest->end - largest->start))
            largest = range;
    }
    return largest;
}

GPtrArray *code_map_list_modules(const struct code_map *map)
{
    GPtrArray *modules = g_ptr_array_new();
    for (guint i = 0; i < map->ranges->len; i++) {
        struct module *module = g_array_index(map->ranges, struct address_range, i).item;
        if (!g_ptr_array_find(modules, module, nullptr))
            g_ptr_array_add(modules, module);
    }
    return modules;
}

static void detect_language(struct code_map *map)
{
    const struct address_range *runtime = map->language ? nullptr : code_map_find_runtime(map);
    if (!runtime)
        return;
    map->language = ((const struct module *)runtime->item)->language;
    map->script_reader = source_reader_new(map->pid, proc_read_start_time_us(map->pid));
}

static bool is_remapped(const struct address_range *existing, const GArray *ranges)
{
    const struct address_range *newer =
        address_ranges_find_overlap(ranges, existing->start, existing->end);
    return newer && (newer->item != existing->item || newer->value != existing->value);
}

bool code_map_has_conflict(const struct code_map *map, const GArray *ranges)
{
    for (guint i = 0; i < map->ranges->len; i++)
        if (is_remapped(&g_array_index(map->ranges, struct address_range, i), ranges))
            return true;
    return false;
}

void code_map_update(struct code_map *map, const GArray *ranges)
{
    g_autoptr(GArray) previous = map->ranges;
    map->ranges = g_array_copy((GArray *)ranges);
    for (guint i = 0; i < previous->len; i++) {
        struct address_range existing = g_array_index(previous, struct address_range, i);
        if (!address_ranges_find_overlap(ranges, existing.start, existing.end))
            address_ranges_add(map->ranges, existing);
    }
    address_ranges_sort(map->ranges);
    detect_language(map);
    if (previous->len != map->ranges->len ||
        (previous->len && memcmp(previous->data, map->ranges->data,
                                 previous->len * sizeof(struct address_range)) != 0))
        g_clear_pointer(&map->unwinder, unwinder_free);
}
