#include "script.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_AREA_SCRIPTS = 1 << 16,
};

struct script_area {
    int fd;
    int *file;           /* a duplicate of `fd` that the scripts share; NULL until the first one */
    GHashTable *scripts; /* by the offset of the header */
    uint64_t total_size; /* of their texts; an agent's scripts do not overlap */
};

struct script *script_new(struct script_header header, GBytes *text)
{
    header.unit_count = g_bytes_get_size(text) >> header.is_wide;
    header.hash = compute_script_hash(&header, g_bytes_get_data(text, nullptr));
    struct script script = {header, g_bytes_ref(text)};
    return g_atomic_rc_box_dup(sizeof script, &script);
}

struct script *script_ref(struct script *script)
{
    return script ? g_atomic_rc_box_acquire(script) : nullptr;
}

static void close_file(void *fd)
{
    close(*(int *)fd);
}

static void unref_file(const int *file)
{
    if (file)
        g_atomic_rc_box_release_full((void *)file, close_file);
}

static void clear_script(void *data)
{
    struct script *script = data;
    g_bytes_unref(script->text);
    unref_file(script->file);
}

void script_unref(struct script *script)
{
    if (script)
        g_atomic_rc_box_release_full(script, clear_script);
}

GBytes *script_read_text(const struct script *script)
{
    if (script->text)
        return g_bytes_ref(script->text);
    size_t size = script_header_get_text_size(&script->header);
    g_autofree void *units = g_malloc(size);
    if (pread(*script->file, units, size, (off_t)script->file_offset) != (ssize_t)size)
        return nullptr;
    return g_bytes_new_take(g_steal_pointer(&units), size);
}

struct script_area *script_area_new(int fd)
{
    struct script_area area = {fd, .scripts = g_hash_table_new_full(nullptr, nullptr, nullptr,
                                                                    (GDestroyNotify)script_unref)};
    return g_memdup2(&area, sizeof area);
}

void script_area_free(struct script_area *area)
{
    g_hash_table_unref(area->scripts);
    unref_file(area->file);
    g_free(area);
}

static struct script *open_script(struct script_area *area, uint64_t offset)
{
    struct script script = {.file_offset = offset + sizeof script.header};
    if (offset - sizeof(struct batch) >= SCRIPT_AREA_BYTES ||
        g_hash_table_size(area->scripts) >= MAX_AREA_SCRIPTS ||
        pread(area->fd, &script.header, sizeof script.header, (off_t)offset) !=
            sizeof script.header ||
        script.header.unit_count > MAX_SCRIPT_UNITS ||
        script_header_get_text_size(&script.header) > SCRIPT_AREA_BYTES - area->total_size)
        return nullptr;
    area->total_size += script_header_get_text_size(&script.header);
    if (!area->file)
        area->file = g_atomic_rc_box_dup(sizeof(int), &(int){fcntl(area->fd, F_DUPFD_CLOEXEC, 0)});
    script.file = g_atomic_rc_box_acquire(area->file);
    return g_atomic_rc_box_dup(sizeof script, &script);
}

struct script_reference script_area_find(struct script_area *area, struct script_location location)
{
    void *key = GSIZE_TO_POINTER(location.script);
    struct script *script = g_hash_table_lookup(area->scripts, key);
    if (!script && (script = open_script(area, location.script)))
        g_hash_table_insert(area->scripts, key, script);
    return (struct script_reference){script, location.offsets};
}
