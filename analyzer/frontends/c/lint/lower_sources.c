/* Files are parsed in parallel, but lowered in order, so that the result is deterministic. */
#include "lower_sources.h"

#include "analyzer/frontends/c/parse.h"
#include "analyzer/frontends/c/threads.h"
#include "lower_unit.h"
#include "points_to.h"

static void add_library_functions(struct program *program)
{
    for (guint i = 0; i < program->symbols_in_order->len; i++) {
        const struct symbol *symbol = program->symbols_in_order->pdata[i];
        if (points_to_get_count(symbol->node))
            continue;
        struct function *function = program_create_function(program, symbol->name);
        function->api = apis_find(program->apis, symbol->name, DEFINED_NOWHERE);
        function->is_undefined = !function->api && !symbol->is_from_library;
        points_to_add_function(program, symbol->node, function);
    }
    points_to_add(program, program_get_global(program, "stdin"), program->standard_input);
}

struct parse_job {
    struct source_file *source;
    GThread *thread; /* NULL if none could be created */
};

static void *run_job(void *source)
{
    return parse_source(source);
}

static struct parse_job *start_job(struct source_file *source)
{
    struct parse_job job = {source, g_thread_try_new("parse", run_job, source, nullptr)};
    return g_memdup2(&job, sizeof job);
}

static void finish_job(struct program *program, struct parse_job *job)
{
    g_autoptr(parsed_unit_t) parsed =
        job->thread ? g_thread_join(job->thread) : run_job(job->source);
    if (parsed)
        lower_translation_unit(program, parsed->unit, job->source);
    g_free(job);
}

void lower_sources(struct program *program, const GPtrArray *sources)
{
    GQueue jobs = G_QUEUE_INIT;
    for (guint i = 0; i < sources->len; i++) {
        g_queue_push_tail(&jobs, start_job(sources->pdata[i]));
        if (jobs.length >= threads_get_parser_limit())
            finish_job(program, g_queue_pop_head(&jobs));
    }
    while (jobs.length)
        finish_job(program, g_queue_pop_head(&jobs));
    add_library_functions(program);
}
