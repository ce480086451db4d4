/*
 * A breadth-first search. Each run is compared with its parent, from which it differs by one
 * decision. Every combination of branches is tried. A further delay is added only to a run that
 * found a new race.
 */
#include "search.h"

#include "common/base/compare.h"
#include "inversions.h"
#include "simulation.h"

enum {
    MAX_SEARCH_STEPS = 60000000,
    RUN_SETUP_STEPS = 3000,          /* the cost of starting a run */
    MAX_RACES = 100000,              /* n callbacks can make n * n / 2 */
    MAX_DELAY_CANDIDATES = 48,       /* for one choice point of unknown duration */
    DELAY_MARGIN_NS = JITTER_NS / 2, /* by which a candidate passes a ready time */
};

static const struct {
    bool is_timing; /* its alternatives are delays, and a change of order is a race */
    bool is_input;  /* a change of order is reported as `undecided_kind` */
    enum undecided_kind undecided_kind;
} choice_point_traits[CHOICE_POINT_KIND_COUNT] = {
    [CHOICE_POINT_JITTER] = {.is_timing = true},
    [CHOICE_POINT_SLOW_JOB] = {.is_timing = true},
    [CHOICE_POINT_WAKE_LATENCY] = {.is_timing = true},
    [CHOICE_POINT_UNKNOWN_DURATION] = {.is_timing = true},
    [CHOICE_POINT_UNKNOWN_DELAY] = {.is_timing = true, .is_input = true, UNDECIDED_DELAY},
    [CHOICE_POINT_BRANCH] = {.is_input = true, UNDECIDED_BRANCH},
    [CHOICE_POINT_CLOCK] = {.is_input = true, UNDECIDED_CLOCK},
    [CHOICE_POINT_LIBUV] = {.is_input = true, UNDECIDED_LIBUV},
};

struct worklist_item {
    GArray *decisions;
    bool tries_delays;
};

struct search {
    struct prediction *prediction;
    struct order_program program;
    struct scenario default_scenario;
    GQueue worklist;
    GHashTable *names; /* of all callbacks seen */
    GHashTable *pairs; /* the sum of the label hashes of each racing pair */
    uint64_t step_count;
    struct race current_race; /* has the choice point being tried */
};

static bool is_timing(const struct choice_point *choice_point)
{
    return choice_point_traits[choice_point->kind].is_timing;
}

static struct run *run_with_decisions(struct search *search, const GArray *decisions)
{
    struct scenario scenario = search->default_scenario;
    scenario.decisions = (struct decision *)decisions->data;
    scenario.decision_count = decisions->len;
    struct run *run = simulation_run_program(search->program, scenario);
    search->step_count += run->step_count + RUN_SETUP_STEPS;
    return run;
}

static void merge_run_results(struct search *search, const struct run *run)
{
    struct prediction *prediction = search->prediction;
    for (guint i = 0; i < run->undecided_reasons->len; i++)
        undecided_add_reason(prediction->undecided_reasons,
                             g_array_index(run->undecided_reasons, struct undecided_reason, i));
    for (guint i = 0; i < run->calls->len; i++) {
        char *name = (char *)run_get_call(run, i)->name;
        if (g_hash_table_add(search->names, name) && run != prediction->run)
            g_ptr_array_add(prediction->other_callback_names, name);
    }
}

static void add_race(const struct predicted_call *first, const struct predicted_call *second,
                     void *data)
{
    struct search *search = data;
    if (search->prediction->races->len == MAX_RACES)
        return;
    search->step_count++;
    g_hash_table_add(search->prediction->racing_calls, (void *)first->identity);
    g_hash_table_add(search->prediction->racing_calls, (void *)second->identity);
    if (!g_hash_table_add(search->pairs, (void *)(first->label_hash + second->label_hash)))
        return;
    search->current_race.first = *first;
    search->current_race.second = *second;
    g_array_append_val(search->prediction->races, search->current_race);
}

static void add_undecided_reason(struct search *search, const struct choice_point *choice_point)
{
    struct undecided_reason reason = {choice_point_traits[choice_point->kind].undecided_kind,
                                      choice_point->site,
                                      choice_point->origin ? choice_point->origin->name : nullptr};
    undecided_add_reason(search->prediction->undecided_reasons, reason);
}

static void push_worklist_item(struct search *search, GArray *decisions, bool tries_delays)
{
    struct worklist_item item = {g_array_ref(decisions), tries_delays};
    g_queue_push_tail(&search->worklist, g_memdup2(&item, sizeof item));
}

static void free_worklist_item(void *item)
{
    g_array_unref(((struct worklist_item *)item)->decisions);
    g_free(item);
}

static const struct choice_point *get_choice_point(const struct run *run, guint index)
{
    return &g_array_index(run->choice_points, struct choice_point, index);
}

static bool has_branch_after(const struct run *run, guint index)
{
    while (++index < run->choice_points->len)
        if (get_choice_point(run, index)->kind == CHOICE_POINT_BRANCH)
            return true;
    return false;
}

static void try_decision(struct search *search, const struct worklist_item *item,
                         const struct run *parent_run, struct decision decision)
{
    const struct choice_point *choice_point =
        get_choice_point(parent_run, decision.choice_point_index);
    guint old_race_count = search->prediction->races->len;
    g_autoptr(GArray) decisions = g_array_copy(item->decisions);
    g_array_append_val(decisions, decision);
    g_autoptr(run_t) run = run_with_decisions(search, decisions);
    merge_run_results(search, run);
    search->current_race = (struct race){.choice_point = *choice_point,
                                         .delay_ns = decision.alternative,
                                         .needs_other_decisions = item->decisions->len > 0};
    if (is_timing(choice_point))
        inversions_find(parent_run, run, add_race, search);
    if (choice_point_traits[choice_point->kind].is_input && inversions_exist(parent_run, run))
        add_undecided_reason(search, choice_point);
    bool tries_delays = is_timing(choice_point)
                            ? search->prediction->races->len > old_race_count
                            : item->tries_delays && choice_point->kind == CHOICE_POINT_BRANCH;
    if (tries_delays || has_branch_after(run, decision.choice_point_index))
        push_worklist_item(search, decisions, tries_delays);
}

static int compare_times(const void *a, const void *b)
{
    return compare_ascending(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Returns the delays that move `choice_point` just past each later ready time, then past all. */
static GArray *compute_delay_candidates(const struct run *run,
                                        const struct choice_point *choice_point)
{
    GArray *delays = g_array_new(false, false, sizeof(uint64_t));
    uint64_t delay_ns = JITTER_NS;
    g_array_append_val(delays, delay_ns);
    guint stride = run->ready_times_ns->len / MAX_DELAY_CANDIDATES + 1;
    for (guint i = 0; i < run->ready_times_ns->len; i += stride) {
        uint64_t ready_ns = g_array_index(run->ready_times_ns, uint64_t, i);
        if (ready_ns + DELAY_MARGIN_NS <= choice_point->time_ns + delay_ns)
            continue;
        delay_ns = ready_ns + DELAY_MARGIN_NS - choice_point->time_ns;
        g_array_append_val(delays, delay_ns);
    }
    delay_ns =
        2 * delay_ns + (run->calls->len ? run_get_call(run, run->calls->len - 1)->started_ns : 0);
    return g_array_append_val(delays, delay_ns);
}

static GArray *list_alternatives(const struct run *run, const struct choice_point *choice_point)
{
    if (!choice_point->alternative_count)
        return compute_delay_candidates(run, choice_point);
    GArray *alternatives = g_array_new(false, false, sizeof(uint64_t));
    for (int index = 1; index < choice_point->alternative_count; index++) {
        uint64_t alternative = is_timing(choice_point) ? JITTER_NS : index;
        g_array_append_val(alternatives, alternative);
    }
    return alternatives;
}

static bool check_search_limits(struct search *search)
{
    bool is_within_limits =
        search->step_count <= MAX_SEARCH_STEPS && search->prediction->races->len < MAX_RACES;
    if (!is_within_limits)
        undecided_add_reason(search->prediction->undecided_reasons,
                             (struct undecided_reason){UNDECIDED_SEARCH_TRUNCATED});
    return is_within_limits;
}

static void expand_worklist_item(struct search *search, const struct worklist_item *item)
{
    const GArray *decisions = item->decisions;
    g_autoptr(run_t) run = run_with_decisions(search, decisions);
    g_array_sort(run->ready_times_ns, compare_times);
    guint first =
        decisions->len
            ? g_array_index(decisions, struct decision, decisions->len - 1).choice_point_index + 1
            : 0;
    for (guint index = first; index < run->choice_points->len; index++) {
        if (is_timing(get_choice_point(run, index)) && !item->tries_delays)
            continue;
        g_autoptr(GArray) alternatives = list_alternatives(run, get_choice_point(run, index));
        for (guint i = 0; i < alternatives->len && check_search_limits(search); i++)
            try_decision(search, item, run,
                         (struct decision){index, g_array_index(alternatives, uint64_t, i)});
    }
}

void search_alternative_runs(struct prediction *prediction, struct order_program program,
                             struct scenario default_scenario)
{
    g_autoptr(GHashTable) names = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) pairs = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GArray) no_decisions = g_array_new(false, false, sizeof(struct decision));
    struct search search = {prediction, program, default_scenario, .names = names, pairs};
    merge_run_results(&search, prediction->run);
    push_worklist_item(&search, no_decisions, true);
    while (!g_queue_is_empty(&search.worklist) && check_search_limits(&search)) {
        struct worklist_item *item = g_queue_pop_head(&search.worklist);
        expand_worklist_item(&search, item);
        free_worklist_item(item);
    }
    g_queue_clear_full(&search.worklist, free_worklist_item);
}
