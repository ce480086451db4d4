#include "support.h"

#include <criterion/hooks.h>
#include <sys/stat.h>
#include <unistd.h>

struct deferred_free {
    void *pointer;
    GDestroyNotify destroy;
};

/* Weak, so that the tests also link without sanitizers. */
int __lsan_do_recoverable_leak_check(void) __attribute__((weak)); // NOLINT

static char *test_directory;
static GSList *deferred_frees;

void *defer_free(void *pointer, GDestroyNotify destroy)
{
    struct deferred_free entry = {pointer, destroy};
    deferred_frees = g_slist_prepend(deferred_frees, g_memdup2(&entry, sizeof entry));
    return pointer;
}

static void run_deferred_free(void *data)
{
    g_autofree struct deferred_free *entry = data;
    entry->destroy(entry->pointer);
}

void set_up_test(void)
{
    test_directory = g_dir_make_tmp("loopscope-test-XXXXXX", nullptr);
    cr_assert(test_directory && chmod(test_directory, 0777) == 0 && chdir(test_directory) == 0);
    prepare_test_process();
    g_unsetenv("SUDO_UID");
    g_setenv("ASAN_OPTIONS", "exitcode=99", true);
    g_setenv("UBSAN_OPTIONS", "exitcode=99", true);
    g_setenv("G_SLICE", "always-malloc", true);
    g_setenv("PKG_CONFIG_PATH", PLAIN_BUILD_DIR, true);
}

void tear_down_test(void)
{
    g_slist_free_full(g_steal_pointer(&deferred_frees), run_deferred_free);
    g_spawn_sync("/", (char *[]){"rm", "-rf", test_directory, nullptr}, nullptr,
                 G_SPAWN_SEARCH_PATH, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    g_free(test_directory);
    if (__lsan_do_recoverable_leak_check)
        cr_assert_eq(__lsan_do_recoverable_leak_check(), 0, "memory leaked");
}

/* Criterion records a test's status before teardown, so a leak found there must be added here. */
ReportHook(POST_ALL)(struct criterion_global_stats *stats)
{
    if (stats->asserts_failed > 0 && stats->tests_failed == 0) {
        stats->tests_failed++;
        stats->tests_passed--;
    }
}

void expect_substring(const char *text, const char *substring)
{
    cr_assert(strstr(text, substring), "no '%s' in:\n%s", substring, text);
}

unsigned get_env_unsigned(const char *name, unsigned default_value)
{
    const char *text = getenv(name);
    return text ? strtoul(text, nullptr, 10) : default_value;
}

void expect_no_substring(const char *text, const char *substring)
{
    cr_assert_null(strstr(text, substring), "'%s' is in:\n%s", substring, text);
}

void write_file(const char *path, const char *text)
{
    cr_assert(g_file_set_contents(path, text, -1, nullptr));
}

const char *read_file(const char *path)
{
    char *text;
    cr_assert(g_file_get_contents(path, &text, nullptr, nullptr), "cannot read %s", path);
    return defer_free(text, g_free);
}

int find_marker_line(const char *source, const char *marker)
{
    const char *text = read_file(FORMAT(SOURCE_DIR "/%s", source));
    const char *match = strstr(text, marker);
    cr_assert_not_null(match, "%s does not contain '%s'", source, marker);
    int line = 1;
    for (; text < match; text++)
        line += *text == '\n';
    return line;
}
