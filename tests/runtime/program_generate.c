/* Generates programs whose order is the same on every version of libuv. */
#include "program.h"

#include <glib.h>

enum {
    MAX_CALLBACKS = 18,
    MAX_DEPTH = 3,
    LONG_DELAY_UNITS = 100000,
};

struct generator {
    GRand *random;
    int name_count;
    int clearable[PROGRAM_MAX_NAMES];
    int clearable_count;
};

/* The context in which the generated steps will run. */
struct step_context {
    int depth;
    gboolean in_timers_phase;
    gboolean in_tick;
};

static json_t *generate_body(struct generator *generator, struct step_context context);

static int get_random_below(struct generator *generator, int limit)
{
    return g_rand_int_range(generator->random, 0, limit);
}

static void add_step(json_t *steps, const char *action, int name, int units, json_t *body)
{
    json_array_append_new(steps, json_pack("{ss si si so*}", "do", action, "name", name, "units",
                                           units, "body", body));
}

/*
 * Whether an unreferenced callback runs in the last iteration depends on the libuv version. So a
 * timeout and its immediate, which are never cleared, keep the loop alive for one more iteration.
 */
static void add_unref(struct generator *generator, json_t *steps, int name)
{
    json_t *body = json_array();
    add_step(body, "immediate", generator->name_count++, 0, nullptr);
    add_step(steps, "unref", name, 0, nullptr);
    add_step(steps, "timeout", generator->name_count++, 0, body);
}

static void add_clearable(struct generator *generator, json_t *steps, const char *action,
                          struct step_context context)
{
    int name = generator->name_count++;
    generator->clearable[generator->clearable_count++] = name;
    struct step_context body_context = {context.depth + 1, !g_str_equal(action, "immediate"),
                                        FALSE};
    int units = get_random_below(generator, 4);
    add_step(steps, action, name, units, generate_body(generator, body_context));
    gboolean may_unref =
        !g_str_equal(action, "interval") && !(context.in_timers_phase && context.in_tick);
    if (may_unref && get_random_below(generator, 6) == 0)
        add_unref(generator, steps, name);
}

/*
 * Node sets libuv's timer before the last timer's ticks run. If they set timers of their own, some
 * versions of libuv repeat the timers phase at once, and others do not.
 */
static void add_timer(struct generator *generator, json_t *steps, const char *action,
                      struct step_context context)
{
    if (!(context.in_timers_phase && context.in_tick))
        add_clearable(generator, steps, action, context);
}

static void add_long_timer(struct generator *generator, json_t *steps, const char *action,
                           struct step_context context)
{
    if (context.in_timers_phase && context.in_tick)
        return;
    int name = generator->name_count++;
    add_step(steps, action, name, LONG_DELAY_UNITS, nullptr);
    add_step(steps, get_random_below(generator, 2) ? "unref" : "clear", name, 0, nullptr);
}

static void add_tick(struct generator *generator, json_t *steps, const char *action,
                     struct step_context context)
{
    int name = generator->name_count++;
    struct step_context body_context = {context.depth + 1, context.in_timers_phase, TRUE};
    add_step(steps, action, name, 0, generate_body(generator, body_context));
}

static void add_job(struct generator *generator, json_t *steps, const char *action,
                    struct step_context context)
{
    int name = generator->name_count++;
    add_step(steps, action, name, 0,
             generate_body(generator, (struct step_context){.depth = context.depth + 1}));
}

/* The target may be pending, running, completed or not yet scheduled. */
static void add_clear(struct generator *generator, json_t *steps, const char *action,
                      struct step_context context)
{
    int count = generator->clearable_count;
    if (count)
        add_step(steps, action, generator->clearable[get_random_below(generator, count)], 0,
                 nullptr);
}

static void add_sleep(struct generator *generator, json_t *steps, const char *action,
                      struct step_context context)
{
    add_step(steps, action, 0, 1 + get_random_below(generator, 2), nullptr);
}

static const struct {
    int weight; /* of 100 */
    const char *action;
    void (*add)(struct generator *generator, json_t *steps, const char *action,
                struct step_context context);
} step_kinds[] = {
    {34, "timeout", add_timer},
    {5, "interval", add_timer},
    {2, "timeout", add_long_timer},
    {14, "immediate", add_clearable},
    {11, "tick", add_tick},
    {11, "microtask", add_tick},
    {5, "job", add_job},
    {9, "clear", add_clear},
    {9, "sleep", add_sleep},
};

static json_t *generate_body(struct generator *generator, struct step_context context)
{
    json_t *steps = json_array();
    int count =
        context.depth == 0 ? 5 + get_random_below(generator, 5) : get_random_below(generator, 4);
    int name_limit = context.depth == 0 ? PROGRAM_MAX_NAMES / 2 : MAX_CALLBACKS;
    while (count-- > 0 && context.depth < MAX_DEPTH && generator->name_count < name_limit) {
        size_t index = 0;
        for (int sample = get_random_below(generator, 100); sample >= step_kinds[index].weight;
             index++)
            sample -= step_kinds[index].weight;
        step_kinds[index].add(generator, steps, step_kinds[index].action, context);
    }
    return steps;
}

json_t *program_generate(uint32_t seed, uint32_t case_index)
{
    struct generator generator = {.random =
                                      g_rand_new_with_seed_array((guint32[]){seed, case_index}, 2)};
    json_t *program = generate_body(&generator, (struct step_context){});
    g_rand_free(generator.random);
    return program;
}
