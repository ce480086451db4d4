#include "prediction.h"

#include "search.h"
#include "simulation.h"

enum {
    CALLS_AFTER_LAST_NEW_SITE = 20,
};

/* For a program that does not terminate: the call count shortly after its last new site. */
static guint compute_call_limit(const struct run *run)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
    guint last_new_index = 0;
    for (guint i = 0; i < run->calls->len; i++)
        if (g_hash_table_add(seen, (void *)run_get_call(run, i)->site))
            last_new_index = i;
    return MIN(last_new_index + CALLS_AFTER_LAST_NEW_SITE, MAX_PREDICTED_CALLS);
}

/* Makes a trial run to fill `long_loops` and to choose the call limit. */
static struct scenario create_default_scenario(struct order_program program, GHashTable *long_loops)
{
    struct scenario scenario = {
        .max_calls = MAX_PREDICTED_CALLS, long_loops, .records_long_loops = true};
    g_autoptr(run_t) trial = simulation_run_program(program, scenario);
    scenario.records_long_loops = false;
    if (trial->calls->len > scenario.max_calls)
        scenario.max_calls = compute_call_limit(trial);
    return scenario;
}

struct prediction *prediction_create(struct order_program program)
{
    g_autoptr(GHashTable) long_loops = g_hash_table_new(nullptr, nullptr);
    struct scenario default_scenario = create_default_scenario(program, long_loops);
    struct prediction *prediction = g_new0(struct prediction, 1);
    prediction->run = simulation_run_program(program, default_scenario);
    prediction->races = g_array_new(false, false, sizeof(struct race));
    prediction->undecided_reasons = g_array_new(false, false, sizeof(struct undecided_reason));
    prediction->racing_calls = g_hash_table_new(nullptr, nullptr);
    prediction->other_callback_names = g_ptr_array_new();
    search_alternative_runs(prediction, program, default_scenario);
    return prediction;
}

void prediction_free(struct prediction *prediction)
{
    if (!prediction)
        return;
    run_free(prediction->run);
    g_array_unref(prediction->races);
    g_hash_table_unref(prediction->racing_calls);
    g_array_unref(prediction->undecided_reasons);
    g_ptr_array_unref(prediction->other_callback_names);
    g_free(prediction);
}
