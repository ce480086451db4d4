#include "flag_probe.h"

#include "libclang.h"

static bool parses_empty_file(char **arguments)
{
    static GMutex mutex;
    static GHashTable *results;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    results = results ?: g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *key = g_strjoinv("\n", arguments);
    void *result;
    if (!g_hash_table_lookup_extended(results, key, nullptr, &result)) {
        g_autoptr(parsed_unit_t) parsed_unit = libclang_parse("/dev/null", arguments);
        result = GINT_TO_POINTER(libclang_count_errors(parsed_unit) == 0);
        g_hash_table_insert(results, g_steal_pointer(&key), result);
    }
    return result;
}

bool libclang_accepts_flag(const GPtrArray *earlier_flags, const char *flag)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; earlier_flags && i < earlier_flags->len; i++)
        g_strv_builder_add(builder, earlier_flags->pdata[i]);
    g_strv_builder_add_many(builder, flag, "-xc", nullptr);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return parses_empty_file(arguments);
}
