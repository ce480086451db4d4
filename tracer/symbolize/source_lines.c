/*
 * libdw's own lookups scan a whole compilation unit for each address, and miss the units that clang
 * omits from .debug_aranges. So this keeps sorted tables, and fills each unit's on demand.
 */
#include "source_lines.h"

#include "address_ranges.h"
#include "demangle.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

struct source_lines {
    Dwarf *dwarf;
    GArray *units;         /* ranges: the value is the unit's offset */
    GHashTable *functions; /* unit offset -> ranges: the value is the function's offset */
};

static int index_entry(Dwarf_Die *entry, void *ranges)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t offset = 0; (offset = dwarf_ranges(entry, offset, &base, &start, &end)) > 0;)
        if (start != 0) /* code that the linker dropped */
            address_ranges_add(ranges,
                               (struct address_range){start, end, nullptr, dwarf_dieoffset(entry)});
    return DWARF_CB_OK;
}

struct source_lines *source_lines_load(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, nullptr);
    if (!dwarf)
        return nullptr;
    struct source_lines lines = {
        dwarf, address_ranges_new(),
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref)};
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = nullptr;
         dwarf_get_units(dwarf, cursor, &cursor, nullptr, nullptr, &unit, nullptr) == 0;)
        index_entry(&unit, lines.units);
    address_ranges_sort(lines.units);
    return g_memdup2(&lines, sizeof lines);
}

void source_lines_free(struct source_lines *lines)
{
    if (!lines)
        return;
    g_hash_table_unref(lines->functions);
    g_array_unref(lines->units);
    dwarf_end(lines->dwarf);
    g_free(lines);
}

static bool find_entry(struct source_lines *lines, const GArray *ranges, uint64_t address,
                       Dwarf_Die *entry)
{
    const struct address_range *range = address_ranges_find(ranges, address);
    return range && dwarf_offdie(lines->dwarf, range->value, entry);
}

void source_lines_for_each_range(struct source_lines *lines,
                                 void (*visitor)(struct address_range range, bool is_split,
                                                 void *data),
                                 void *data)
{
    for (guint i = 0; i < lines->units->len; i++) {
        struct address_range range = g_array_index(lines->units, struct address_range, i);
        Dwarf_Die unit;
        if (dwarf_offdie(lines->dwarf, range.value, &unit) && dwarf_getsrc_die(&unit, range.start))
            visitor(range,
                    dwarf_hasattr(&unit, DW_AT_dwo_name) ||
                        dwarf_hasattr(&unit, DW_AT_GNU_dwo_name),
                    data);
    }
}

static const GArray *get_unit_functions(struct source_lines *lines, Dwarf_Die *unit)
{
    void *key = GSIZE_TO_POINTER(dwarf_dieoffset(unit));
    GArray *functions = g_hash_table_lookup(lines->functions, key);
    if (!functions) {
        functions = address_ranges_new();
        dwarf_getfuncs(unit, index_entry, functions, 0);
        address_ranges_sort(functions);
        g_hash_table_insert(lines->functions, key, functions);
    }
    return functions;
}

/* Sets `*scope` to its child that contains `address`. Returns false if there is none. */
static bool enter_child_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static void set_source_location(struct frame *frame, Dwarf_Die *unit, const char *file, int line)
{
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!file || line <= 0)
        return;
    bool can_be_absolute = g_path_is_absolute(file) || (directory && g_path_is_absolute(directory));
    frame->file =
        can_be_absolute
            ? g_canonicalize_filename(file, g_path_is_absolute(file) ? nullptr : directory)
            : g_strdup(file);
    frame->line = line;
}

/* dwarf_decl_file() takes file 0 for "none", but from DWARF 5 on it is the unit's main file. */
static void set_location_from_attributes(Dwarf_Die *entry, unsigned file_attribute,
                                         unsigned line_attribute, struct frame *frame)
{
    Dwarf_Attribute file;
    Dwarf_Attribute line;
    Dwarf_Word index;
    Dwarf_Word line_number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, file_attribute, &file), &index) == 0 &&
        dwarf_formudata(dwarf_attr_integrate(entry, line_attribute, &line), &line_number) == 0 &&
        dwarf_cu_die(file.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) &&
        dwarf_getsrcfiles(&unit, &files, nullptr) == 0)
        set_source_location(frame, &unit, dwarf_filesrc(files, index, nullptr, nullptr),
                            (int)line_number);
}

static void set_location_from_line_table(Dwarf_Die *unit, uint64_t address, struct frame *frame)
{
    int line_number = 0;
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    if (line && dwarf_lineno(line, &line_number) == 0)
        set_source_location(frame, unit, dwarf_linesrc(line, nullptr, nullptr), line_number);
}

static char *get_function_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return symbol && g_str_has_prefix(symbol, "_Z") ? demangle_symbol(symbol)
                                                    : g_strdup(dwarf_diename(function));
}

/* Sets `*frame` to the function inlined at `call`; its old value becomes `frame->inlined_into`. */
static void push_inlined_frame(struct frame *frame, Dwarf_Die *call)
{
    set_location_from_attributes(call, DW_AT_call_file, DW_AT_call_line, frame);
    *frame =
        (struct frame){get_function_name(call), .inlined_into = g_memdup2(frame, sizeof *frame)};
}

void source_lines_lookup(struct source_lines *lines, uint64_t address, bool whole_function,
                         struct frame *frame)
{
    Dwarf_Die unit;
    Dwarf_Die scope;
    if (!find_entry(lines, lines->units, address, &unit))
        return;
    if (find_entry(lines, get_unit_functions(lines, &unit), address, &scope)) {
        frame->function = get_function_name(&scope);
        if (whole_function)
            set_location_from_attributes(&scope, DW_AT_decl_file, DW_AT_decl_line, frame);
        for (int depth = 1; !whole_function && enter_child_scope(&scope, address);) {
            if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
                continue;
            if (depth++ == MAX_INLINED_FRAMES) { /* deeper frames are omitted */
                set_location_from_attributes(&scope, DW_AT_call_file, DW_AT_call_line, frame);
                return;
            }
            push_inlined_frame(frame, &scope);
        }
    }
    if (!frame->file)
        set_location_from_line_table(&unit, address, frame);
}
