/* Lowers each declaration on its first reference. */
#include "lower.h"

#include "literal_data.h"
#include "lowering.h"

static void *find_lowered(struct ir_lowering_context *context, CXCursor declaration)
{
    CXCursor key = clang_getCanonicalCursor(declaration);
    return g_hash_table_lookup(context->lowered_declarations, &key);
}

static void record_lowered(struct ir_lowering_context *context, CXCursor declaration, void *lowered)
{
    CXCursor key = clang_getCanonicalCursor(declaration);
    g_hash_table_insert(context->lowered_declarations, g_memdup2(&key, sizeof key), lowered);
}

static struct variable *create_variable(struct ir_lowering_context *context, CXCursor cursor,
                                        bool is_static)
{
    GPtrArray *variables =
        is_static ? context->program->statics : context->current_function->locals;
    struct variable *variable = g_new0(struct variable, 1);
    variable->declaration = cursors_create_node(context->program, cursor, NODE_DECLARE);
    variable->declaration->variable = variable;
    variable->slot = (int)variables->len;
    variable->is_static = is_static;
    g_ptr_array_add(variables, variable);
    return variable;
}

static struct variable *intern_variable(struct ir_lowering_context *context, CXCursor cursor)
{
    struct variable *variable = find_lowered(context, cursor);
    if (variable)
        return variable;
    CXCursor definition = clang_getCursorDefinition(cursor);
    bool is_defined = !clang_Cursor_isNull(definition);
    bool is_constexpr = syntax_is_constexpr(cursor); /* initialized even if a jump skips it */
    bool is_static = !context->current_function || is_constexpr ||
                     clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1;
    variable = create_variable(context, is_defined ? definition : cursor, is_static);
    const char *name = variable->declaration->site.name = cursors_intern_name(cursor);
    variable->is_constexpr = is_constexpr;
    variable->is_exported = clang_getCursorLinkage(cursor) == CXLinkage_External;
    variable->is_external = !is_defined && !g_hash_table_contains(context->tentative, name);
    if (is_defined && clang_getCursorLinkage(cursor) != CXLinkage_NoLinkage)
        g_array_append_val(context->pending_definitions, definition);
    record_lowered(context, cursor, variable);
    return variable;
}

static struct ir_function *intern_function(struct ir_lowering_context *context, CXCursor cursor)
{
    struct ir_function *function = find_lowered(context, cursor);
    if (function)
        return function;
    CXCursor definition = clang_getCursorDefinition(cursor);
    function = g_new0(struct ir_function, 1);
    function->name = cursors_intern_name(cursor);
    function->locals = g_ptr_array_new_with_free_func(g_free);
    function->index = (int)context->program->functions->len;
    function->is_system = syntax_is_in_system_header(cursor);
    g_ptr_array_add(context->program->functions, function);
    /* An `extern inline` body in a system header only wraps the library function. */
    if (!clang_Cursor_isNull(definition) &&
        !(function->is_system && clang_getCursorLinkage(cursor) == CXLinkage_External))
        g_array_append_val(context->pending_definitions, definition);
    record_lowered(context, cursor, function);
    return function;
}

struct node *ir_lower_reference(struct ir_lowering_context *context, CXCursor cursor)
{
    CXCursor target = clang_getCursorReferenced(cursor);
    struct node *node = cursors_create_node(context->program, cursor, NODE_OPAQUE);
    if (target.kind == CXCursor_FunctionDecl) {
        node->kind = NODE_FUNCTION;
        node->function = intern_function(context, target);
    } else if (target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl) {
        node->kind = NODE_VARIABLE;
        node->variable = intern_variable(context, target);
        node->type = node->variable->declaration->type;
    } else {
        cursors_fold_constant(cursor, node);
    }
    return node;
}

struct node *ir_lower_string(struct ir_lowering_context *context, CXCursor cursor)
{
    struct node *node = cursors_create_node(context->program, cursor, NODE_VARIABLE);
    node->variable = create_variable(context, cursor, true);
    node->variable->is_external = true;
    g_autoptr(GString) bytes = literal_data_decode_string(cursor);
    if (bytes)
        node->variable->text =
            memcpy(g_malloc0(MAX(bytes->len, (size_t)node->type.size) + 1), bytes->str, bytes->len);
    return node;
}

static void lower_initializer(struct ir_lowering_context *context, CXCursor cursor,
                              struct variable *variable)
{
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(cursor);
    if (!clang_Cursor_isNull(initializer))
        ir_node_add_child(variable->declaration, ir_lower_node(context, initializer));
}

struct node *ir_lower_declaration(struct ir_lowering_context *context, CXCursor cursor)
{
    struct variable *variable = intern_variable(context, cursor);
    lower_initializer(context, cursor, variable);
    return variable->is_static ? ir_node_new(context->program, NODE_EMPTY) : variable->declaration;
}

static void add_parameter(struct ir_lowering_context *context, CXCursor cursor)
{
    struct type *type = &intern_variable(context, cursor)->declaration->type;
    *type = cursors_decay_type(*type);
}

static void lower_body(struct ir_lowering_context *context, CXCursor cursor,
                       struct ir_function *function)
{
    g_autoptr(GArray) children = syntax_get_children(cursor);
    context->current_function = function;
    context->definition = cursor;
    function->parameter_count = clang_Cursor_getNumArguments(cursor);
    for (int i = 0; i < function->parameter_count; i++)
        add_parameter(context, clang_Cursor_getArgument(cursor, i));
    function->body = ir_lower_node(context, CHILD(children, children->len - 1));
    context->current_function = nullptr;
    g_clear_pointer(&context->scanned_loops, g_array_unref);
}

static void lower_definition(struct ir_lowering_context *context, CXCursor cursor)
{
    void *lowered = find_lowered(context, cursor);
    if (cursor.kind == CXCursor_FunctionDecl)
        lower_body(context, cursor, lowered);
    else
        lower_initializer(context, cursor, lowered);
}

static bool is_exported_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
           clang_getCursorLinkage(cursor) == CXLinkage_External &&
           !syntax_is_in_system_header(cursor);
}

static void scan_top_level(struct ir_lowering_context *context, const GArray *declarations)
{
    for (guint i = 0; i < declarations->len; i++) {
        CXCursor cursor = CHILD(declarations, i);
        if (cursor.kind == CXCursor_VarDecl && !clang_Cursor_hasVarDeclExternalStorage(cursor))
            g_hash_table_add(context->tentative, syntax_get_name(cursor));
        if (is_exported_function(cursor) && g_str_equal(cursors_intern_name(cursor), "main"))
            context->program->main = intern_function(context, cursor);
    }
}

struct ir_program *ir_lower_program(const struct parsed_unit *parsed)
{
    g_autoptr(GHashTable) lowered_declarations = syntax_create_cursor_table();
    g_autoptr(GHashTable) tentative =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GArray) pending_definitions = g_array_new(false, false, sizeof(CXCursor));
    struct ir_lowering_context context = {ir_program_new(), lowered_declarations, tentative,
                                          pending_definitions, .arguments = parsed->arguments};
    g_autoptr(GArray) declarations =
        syntax_get_children(clang_getTranslationUnitCursor(parsed->unit));
    scan_top_level(&context, declarations);
    for (guint i = 0; i < pending_definitions->len; i++)
        lower_definition(&context, CHILD(pending_definitions, i));
    for (guint i = 0; i < declarations->len; i++)
        if (is_exported_function(CHILD(declarations, i)) &&
            !find_lowered(&context, CHILD(declarations, i)))
            context.program->has_other_entry_points = true;
    if (context.is_too_deep)
        g_clear_pointer(&context.program, ir_program_free);
    return context.program;
}
