#include "context_table.h"

/* Further contexts of a function differ only in which arguments are zero. */
constexpr guint MAX_EXACT_CONTEXTS = 32;

/* Further calls of a function use its general node. */
constexpr guint MAX_CONTEXTS = 48;

static size_t get_argument_bytes(const struct context_entry *entry)
{
    return entry->arguments ? entry->function->parameters->len * sizeof *entry->arguments : 0;
}

static guint hash_entry(const void *key)
{
    const struct context_entry *entry = key;
    g_autoptr(GBytes) bytes = g_bytes_new_static(entry->arguments, get_argument_bytes(entry));
    return g_direct_hash(entry->function) ^ g_bytes_hash(bytes);
}

static gboolean are_entries_equal(const void *key, const void *other_key)
{
    const struct context_entry *entry = key, *other = other_key;
    size_t size = get_argument_bytes(entry);
    return entry->function == other->function && size == get_argument_bytes(other) &&
           (!size || memcmp(entry->arguments, other->arguments, size) == 0);
}

static void free_entry(struct context_entry *entry)
{
    g_free((void *)entry->arguments);
    g_free(entry);
}

struct context_table context_table_create(const struct program *program)
{
    return (struct context_table){
        program, g_ptr_array_new_with_free_func((GDestroyNotify)free_entry),
        g_hash_table_new(hash_entry, are_entries_equal), g_hash_table_new(nullptr, nullptr)};
}

void context_table_clear(struct context_table *table)
{
    g_ptr_array_unref(table->entries);
    g_hash_table_unref(table->entry_set);
    g_hash_table_unref(table->entry_counts);
}

static struct context_entry *add_entry(struct context_table *table, const struct context_entry *key)
{
    const struct function *function = key->function;
    struct call_graph_function graph_function = {function->name, function->location,
                                                 function->control_flow};
    struct context_entry *entry = g_new(struct context_entry, 1);
    *entry = (struct context_entry){function, g_memdup2(key->arguments, get_argument_bytes(key)),
                                    call_graph_add_node(table->program->graph, &graph_function)};
    g_ptr_array_add(table->entries, entry);
    g_hash_table_add(table->entry_set, entry);
    return entry;
}

/* Returns NULL if the node does not exist and `function` already has `max_contexts` nodes. */
static struct call_graph_node *get_node(struct context_table *table,
                                        const struct function *function,
                                        const struct abstract_value *arguments, guint max_contexts)
{
    struct context_entry key = {function, arguments};
    const struct context_entry *entry = g_hash_table_lookup(table->entry_set, &key);
    if (entry)
        return entry->node;
    guint entry_count = GPOINTER_TO_UINT(g_hash_table_lookup(table->entry_counts, function));
    if (entry_count >= max_contexts)
        return nullptr;
    g_hash_table_insert(table->entry_counts, (void *)function, GUINT_TO_POINTER(entry_count + 1));
    return add_entry(table, &key)->node;
}

struct call_graph_node *context_table_get_general_node(struct context_table *table,
                                                       const struct function *function)
{
    return get_node(table, function, nullptr, G_MAXUINT);
}

struct call_graph_node *context_table_get_callee_node(struct context_table *table,
                                                      struct call_context *caller,
                                                      const struct call_site *call,
                                                      const struct function *callee)
{
    guint count = callee->parameters->len;
    g_autofree struct abstract_value *arguments = g_new(struct abstract_value, count);
    for (guint i = 0; i < count; i++)
        arguments[i] = call_context_evaluate(
            caller, i < call->argument_count ? call->arguments[i].value : nullptr);
    struct call_graph_node *node = get_node(table, callee, arguments, MAX_EXACT_CONTEXTS);
    if (node)
        return node;
    for (guint i = 0; i < count; i++)
        if (!abstract_value_is_zero(arguments[i]))
            arguments[i] = abstract_value_from_node(callee->parameters->pdata[i]);
    return get_node(table, callee, arguments, MAX_CONTEXTS)
               ?: context_table_get_general_node(table, callee);
}
