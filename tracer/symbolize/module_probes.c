/* The USDT probes that a module's notes describe. */
#include "module.h"

#include <gelf.h>
#include <string.h>

enum {
    NOTE_TYPE_USDT = 3,
};

/* Three strings follow: the provider, the name and the arguments. */
struct usdt_note {
    uint64_t address;
    uint64_t base;
    uint64_t semaphore;
};

/* Advances `*text` past its string if that equals `expected`. */
static bool skip_string(const char **text, const char *end, const char *expected)
{
    size_t size = strlen(expected) + 1;
    if ((size_t)(end - *text) < size || memcmp(*text, expected, size) != 0)
        return false;
    *text += size;
    return true;
}

static bool is_matching_probe(const char *body, size_t size, const char *provider, const char *name,
                              const char *arguments_suffix)
{
    if (size <= sizeof(struct usdt_note) || body[size - 1] != '\0')
        return false;
    const char *text = body + sizeof(struct usdt_note);
    const char *end = body + size;
    return skip_string(&text, end, provider) && skip_string(&text, end, name) && text < end &&
           g_str_has_suffix(text, arguments_suffix);
}

static void add_probe_site(const struct module *module, const char *body, GArray *sites)
{
    struct usdt_note note;
    struct probe_site site = {.kind = UPROBE_BATCH};
    memcpy(&note, body, sizeof note);
    if (module_get_file_offset(module, note.address, &site.offset) &&
        module_get_file_offset(module, note.semaphore, &site.semaphore_offset))
        g_array_append_val(sites, site);
}

void module_find_probes(const struct module *module, const char *provider, const char *name,
                        const char *arguments_suffix, GArray *sites)
{
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(module->elf, section));) {
        GElf_Shdr header;
        GElf_Nhdr note;
        size_t name_offset;
        size_t body_offset;
        bool has_notes = gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE;
        Elf_Data *data = has_notes ? elf_getdata(section, nullptr) : nullptr;
        for (size_t offset = 0;
             data && (offset = gelf_getnote(data, offset, &note, &name_offset, &body_offset));) {
            const char *body = (const char *)data->d_buf + body_offset;
            if (note.n_type == NOTE_TYPE_USDT &&
                is_matching_probe(body, note.n_descsz, provider, name, arguments_suffix))
                add_probe_site(module, body, sites);
        }
    }
}
