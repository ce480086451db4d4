#include "usage_json.h"

/* GOptionContext adds this option itself, and does not expose its entry. */
static const GOptionEntry help_entries[] = {{"help", 'h', .description = "Show help options"}, {}};

static void append_options(json_t *options, const GOptionEntry *entries)
{
    for (const GOptionEntry *entry = entries; entry && entry->long_name; entry++) {
        const char short_name[] = {entry->short_name, '\0'};
        json_array_append_new(options,
                              json_pack("{s:s, s:s?, s:s?, s:s}", "long", entry->long_name, "short",
                                        entry->short_name ? short_name : nullptr, "placeholder",
                                        entry->arg_description, "description", entry->description));
    }
}

json_t *usage_json_create(const struct usage *usage, const GOptionEntry *entries,
                          const GOptionEntry *extra_entries)
{
    json_t *options = json_array();
    append_options(options, help_entries);
    append_options(options, entries);
    append_options(options, extra_entries);
    return json_pack("{s:s, s:s, s:s, s:b, s:o}", "operands", usage->operands, "description",
                     usage->summary, "examples", usage->examples, "accepts_command",
                     usage->accepts_command, "options", options);
}

void usage_json_print(json_t *document)
{
    json_dumpf(document, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(document);
}
