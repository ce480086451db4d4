/* Lowers the definitions of functions and global variables. */
#include "lower_unit.h"

#include "analyzer/frontends/c/parse.h"
#include "lowering.h"

static void begin_function(struct lowering_context *lowering, const char *name)
{
    lowering->function = program_create_function(lowering->program, name);
    lowering->function->has_body = true;
    lowering->function->result = program_create_node(lowering->program, nullptr);
    lowering->block = lowering_create_block(lowering, nullptr, nullptr);
    lowering->return_block = nullptr;
    g_hash_table_remove_all(lowering->goto_blocks);
}

static void lower_parameters(struct lowering_context *lowering, CXCursor cursor)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        struct flow_node *parameter =
            lowering_get_node(lowering, clang_Cursor_getArgument(cursor, i));
        parameter->parameter_position = i + 1;
        g_ptr_array_add(lowering->function->parameters, parameter);
    }
}

/* A body that an API model replaces is still lowered, for the callbacks that it registers. */
static void define_function(struct lowering_context *lowering, CXCursor cursor,
                            struct function *function)
{
    struct program *program = lowering->program;
    bool is_public = clang_getCursorLinkage(cursor) == CXLinkage_External;
    const struct api *api =
        apis_find(program->apis, function->name, is_public ? DEFINED_PUBLIC : DEFINED_STATIC);
    if (api) {
        function = program_create_function(program, function->name);
        function->api = api;
    }
    struct abstract_object *object = PROGRAM_NEW(program, struct abstract_object, function);
    points_to_add(program, lowering_get_node(lowering, cursor), object);
    if (is_public)
        points_to_add(program, lowering_get_symbol(lowering, function->name)->node, object);
}

static void lower_function(struct lowering_context *lowering, CXCursor cursor)
{
    g_autofree char *name = syntax_get_name(cursor);
    g_autoptr(GArray) children = syntax_get_children(cursor);
    begin_function(lowering, name);
    struct function *function = lowering->function;
    function->location = lowering_get_location(lowering, cursor);
    lower_parameters(lowering, cursor);
    for (guint i = 0; i < children->len; i++)
        if (CHILD(children, i).kind == CXCursor_CompoundStmt)
            lower_statement(lowering, CHILD(children, i));
    const struct basic_block *exit_block =
        lowering_join_blocks(lowering, lowering->return_block, lowering->block);
    if (exit_block)
        function->control_flow.exit_index = exit_block->index;
    define_function(lowering, cursor, function);
}

static enum CXChildVisitResult lower_top_level_declaration(CXCursor cursor, CXCursor parent,
                                                           CXClientData data)
{
    bool is_function = cursor.kind == CXCursor_FunctionDecl;
    if ((!is_function && cursor.kind != CXCursor_VarDecl) || !clang_isCursorDefinition(cursor) ||
        syntax_is_in_system_header(cursor))
        return CXChildVisit_Continue;
    if (is_function) {
        lower_function(data, cursor);
    } else {
        begin_function(data, "");
        lower_variable(data, cursor);
    }
    return CXChildVisit_Continue;
}

void lower_translation_unit(struct program *program, CXTranslationUnit unit,
                            struct source_file *source)
{
    g_autoptr(GHashTable) declarations = syntax_create_cursor_table();
    g_autoptr(GHashTable) paths = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) goto_blocks = g_hash_table_new(nullptr, nullptr);
    struct lowering_context lowering = {program, source->directory, declarations, paths,
                                        goto_blocks};
    clang_visitChildren(clang_getTranslationUnitCursor(unit), lower_top_level_declaration,
                        &lowering);
    lower_suppression_comments(&lowering, unit);
    if (lowering.is_too_deep)
        parse_report_excess_depth(source);
}
