/*
 * Random programs must run in the same order here as in the installed Node.
 * LOOPSCOPE_TEST_SEED and LOOPSCOPE_TEST_CASES choose other programs.
 */
#include "harness.h"
#include "program.h"

#include <glib.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    DEFAULT_SEED = 1,
    DEFAULT_CASE_COUNT = 80,
    THREAD_COUNT = 6, /* the programs mostly sleep */
    MIN_UNIT_MS = 6,
    MAX_UNIT_MS = 162,
};

struct comparison {
    uint32_t seed;
    uint32_t case_count;
    atomic_uint next_case;
    atomic_uint match_count;
    _Atomic(char *) failure;
};

static uint32_t get_env_unsigned(const char *name, uint32_t fallback)
{
    const char *text = g_getenv(name);
    guint64 value = fallback;
    cr_assert(!text || g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &value, nullptr),
              "%s must be a positive number", name);
    return (uint32_t)value;
}

/*
 * Returns NULL if the orders match. Scheduling jitter can change either run, but a program's order
 * does not depend on its time unit. So each retry uses a longer unit: a mismatch caused by jitter
 * disappears, and a real one remains.
 */
static char *find_difference(uint32_t seed, uint32_t case_index)
{
    json_t *program = program_generate(seed, case_index);
    char *difference = nullptr;
    for (int unit_ms = MIN_UNIT_MS; unit_ms <= MAX_UNIT_MS; unit_ms *= 3) {
        g_autofree char *runtime_order = program_run(program, unit_ms);
        g_autofree char *node_order = program_run_in_node(program, unit_ms);
        g_clear_pointer(&difference, g_free);
        if (g_str_equal(runtime_order, node_order))
            break;
        g_autofree char *text = json_dumps(program, JSON_COMPACT);
        difference = g_strdup_printf("seed %u, case %u\nruntime: %s\nNode:    %s\n%s", seed,
                                     case_index, runtime_order, node_order, text);
    }
    json_decref(program);
    return difference;
}

static void *compare_cases(void *arg)
{
    struct comparison *comparison = arg;
    uint32_t case_index;
    while (!comparison->failure &&
           (case_index = comparison->next_case++) < comparison->case_count) {
        char *difference = find_difference(comparison->seed, case_index);
        if (difference)
            g_free(atomic_exchange(&comparison->failure, difference));
        else
            comparison->match_count++;
    }
    return nullptr;
}

Test(against_node, random_programs_run_in_the_same_order)
{
    g_autofree char *node = g_find_program_in_path("node");
    if (!node)
        cr_skip_test("node is not installed");
    struct comparison comparison = {
        .seed = get_env_unsigned("LOOPSCOPE_TEST_SEED", DEFAULT_SEED),
        .case_count = get_env_unsigned("LOOPSCOPE_TEST_CASES", DEFAULT_CASE_COUNT),
    };
    alarm(120 + comparison.case_count);     /* Criterion's timeout cannot grow with the count */
    g_setenv("UV_USE_IO_URING", "0", TRUE); /* Node's reads must go through its pool */
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_ok(pthread_create(&threads[i], nullptr, compare_cases, &comparison));
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_ok(pthread_join(threads[i], nullptr));
    const char *failure = comparison.failure;
    cr_assert_null(failure, "%s", failure);
    cr_assert_eq(comparison.match_count, comparison.case_count);
    assert_no_leaks();
}
