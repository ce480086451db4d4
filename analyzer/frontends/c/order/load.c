#include "load.h"

#include "analyzer/frontends/c/parse.h"
#include "effects.h"
#include "lower.h"

static bool check_entry_point(const struct ir_program *program, const char *path, GError **error)
{
    if (!program->main)
        return set_error(error, FAILURE_INPUT, "%s has no main(); pass the file that defines it",
                         path);
    if (!ir_program_references_function(program, "ls_main"))
        return set_error(error, FAILURE_INPUT,
                         "main() in %s does not reach ls_main() within that file; 'order' predicts "
                         "programs that use <loopscope/loop.h>",
                         path);
    return true;
}

static struct ir_program *lower_source(struct source_file *source, GError **error)
{
    g_autoptr(parsed_unit_t) parsed = parse_source(source);
    struct ir_program *program = parsed ? ir_lower_program(parsed) : nullptr;
    if (parsed && !program)
        parse_report_excess_depth(source);
    if (!program)
        g_propagate_error(error, g_error_copy(source->error));
    return program;
}

struct ir_program *ir_program_load(struct source_file *source, GError **error)
{
    g_autoptr(ir_program_t) program = lower_source(source, error);
    if (!program || !check_entry_point(program, source->path, error))
        return nullptr;
    effects_annotate_program(program);
    return g_steal_pointer(&program);
}
