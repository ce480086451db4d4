/* Maps declarations to flow nodes, fields and symbols. */
#include "lowering.h"

#include <stdlib.h>

static const char *get_file_path(struct lowering_context *lowering, CXFile file)
{
    const char *path = g_hash_table_lookup(lowering->paths, file);
    if (path)
        return path;
    g_autofree char *name = libclang_steal_string(clang_getFileName(file));
    g_autofree char *absolute_path = g_path_is_absolute(name) || !lowering->directory
                                         ? g_strdup(name)
                                         : g_build_filename(lowering->directory, name, nullptr);
    g_autofree char *real_path = realpath(absolute_path, nullptr);
    path = program_intern_string(lowering->program, real_path ?: absolute_path);
    g_hash_table_insert(lowering->paths, file, (char *)path);
    return path;
}

struct source_location lowering_convert_location(struct lowering_context *lowering,
                                                 CXSourceLocation location)
{
    CXFile file;
    unsigned line;
    clang_getFileLocation(location, &file, &line, nullptr, nullptr);
    return (struct source_location){get_file_path(lowering, file), line};
}

struct source_location lowering_get_location(struct lowering_context *lowering, CXCursor cursor)
{
    return lowering_convert_location(lowering, clang_getCursorLocation(cursor));
}

struct flow_node *lowering_create_object_node(struct lowering_context *lowering)
{
    struct flow_node *node = program_create_node(lowering->program, nullptr);
    points_to_add(lowering->program, node, program_create_object(lowering->program));
    return node;
}

struct symbol *lowering_get_symbol(struct lowering_context *lowering, const char *name)
{
    struct program *program = lowering->program;
    struct symbol *symbol = g_hash_table_lookup(program->symbols, name);
    if (!symbol) {
        symbol = PROGRAM_NEW(program, struct symbol, program_intern_string(program, name),
                             program_create_function_address(program));
        g_hash_table_insert(program->symbols, (char *)symbol->name, symbol);
        g_ptr_array_add(program->symbols_in_order, symbol);
    }
    return symbol;
}

/* pkg-config gives -I, not -isystem, so a library's header may not be a system header. */
static bool is_library_declaration(struct lowering_context *lowering, CXCursor declaration)
{
    CXCursor first = clang_getCanonicalCursor(declaration);
    return syntax_is_in_system_header(first) ||
           g_pattern_match_simple("/usr*/include/*", lowering_get_location(lowering, first).file);
}

/* Prefers the file's own definition: other programs in the build may define the same `name`. */
static struct flow_node *create_function_node(struct lowering_context *lowering,
                                              CXCursor declaration, const char *name)
{
    CXCursor definition = clang_getCursorDefinition(declaration);
    if (!clang_Cursor_isNull(definition) && !syntax_is_in_system_header(definition))
        return program_create_function_address(lowering->program);
    struct symbol *symbol = lowering_get_symbol(lowering, name);
    symbol->is_from_library |=
        g_str_has_prefix(name, "__") || is_library_declaration(lowering, declaration);
    return symbol->node;
}

static struct flow_node *create_variable_node(struct lowering_context *lowering,
                                              CXCursor declaration, const char *name)
{
    CXType type = syntax_get_type(declaration);
    bool is_parameter = declaration.kind == CXCursor_ParmDecl;
    bool is_record = !is_parameter && type_get_element_type(type).kind == CXType_Record;
    bool is_scalar_local = is_parameter || (!clang_Cursor_hasVarDeclGlobalStorage(declaration) &&
                                            !type_is_array(type) && !is_record);
    struct flow_node *node =
        clang_getCursorLinkage(declaration) == CXLinkage_External
            ? program_get_global(lowering->program, name)
            : program_create_node(lowering->program,
                                  is_scalar_local ? lowering->function : nullptr);
    if (is_record && !node->struct_count)
        points_to_add(lowering->program, node, program_create_object(lowering->program));
    return node;
}

static struct flow_node *create_node(struct lowering_context *lowering, CXCursor declaration)
{
    g_autofree char *name = syntax_get_name(declaration);
    return declaration.kind == CXCursor_FunctionDecl
               ? create_function_node(lowering, declaration, name)
               : create_variable_node(lowering, declaration, name);
}

static void *cache_declaration(struct lowering_context *lowering, CXCursor key, void *value)
{
    g_hash_table_insert(lowering->declarations, g_memdup2(&key, sizeof key), value);
    return value;
}

struct flow_node *lowering_get_node(struct lowering_context *lowering, CXCursor declaration)
{
    CXCursor key = clang_getCanonicalCursor(declaration);
    return g_hash_table_lookup(lowering->declarations, &key)
               ?: cache_declaration(lowering, key, create_node(lowering, declaration));
}

/* Returns STRUCT.FIELD, as in "ev_io.cb". */
static char *format_field_name(CXCursor declaration)
{
    g_autofree char *type = libclang_steal_string(
        clang_getTypeSpelling(syntax_get_type(clang_getCursorSemanticParent(declaration))));
    g_autofree char *member = syntax_get_name(declaration);
    const char *space = strrchr(type, ' ');
    return g_strconcat(space ? space + 1 : type, ".", member, nullptr);
}

static struct flow_node *create_field_api_callee(struct program *program, const char *name)
{
    const struct api *api = apis_find(program->apis, name, DEFINED_PUBLIC);
    if (!api || !(api->registered_arguments || api->effect))
        return nullptr;
    struct function *function = program_create_function(program, name);
    struct flow_node *node = program_create_function_address(program);
    function->api = api;
    points_to_add_function(program, node, function);
    return node;
}

static bool has_earlier_member_of_same_type(CXCursor member)
{
    CXType type = syntax_get_type(member);
    g_autoptr(GArray) members =
        type_get_fields(syntax_get_type(clang_getCursorSemanticParent(member)));
    for (guint i = 0; i < members->len && !clang_equalCursors(CHILD(members, i), member); i++)
        if (clang_equalTypes(syntax_get_type(CHILD(members, i)), type))
            return true;
    return false;
}

/*
 * The key is equal in all files. An unnamed struct's spelling contains a path, so its USR is used.
 */
static char *format_field_key(CXCursor declaration, const char *name)
{
    if (g_pattern_match_simple("uv_*_s.data", name)) /* handles are cast to one another */
        return g_strdup(UV_DATA_FIELD);
    return clang_Cursor_isAnonymous(clang_getCursorSemanticParent(declaration))
               ? libclang_steal_string(clang_getCursorUSR(declaration))
               : g_strdup(name);
}

static struct field *find_field(struct lowering_context *lowering, CXCursor declaration)
{
    g_autofree char *name = format_field_name(declaration);
    g_autofree char *key = format_field_key(declaration, name);
    struct field *field = program_get_field(lowering->program, key);
    field->api_callee = field->api_callee ?: create_field_api_callee(lowering->program, name);
    field->is_separate_object = syntax_get_type(declaration).kind == CXType_Record &&
                                has_earlier_member_of_same_type(declaration);
    return field;
}

struct field *lowering_get_field(struct lowering_context *lowering, CXCursor declaration)
{
    return g_hash_table_lookup(lowering->declarations, &declaration)
               ?: cache_declaration(lowering, declaration, find_field(lowering, declaration));
}
