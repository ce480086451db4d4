#include "tests/support/tcp_client.h"
#include "tests/support/watch_process.h"

#include <math.h>

SUITE(metrics);

#define CURL "curl -s --noproxy '*' "
#define ALERTS "'" SOURCE_DIR "/examples/alerts.yml'"

/* Returns the value of `expression`, or NaN if Prometheus has no result yet. */
static double query_prometheus(int port, const char *expression)
{
    const char *reply = run_command(CURL "-f 127.0.0.1:%d/api/v1/query --data-urlencode 'query=%s'",
                                    port, expression)
                            .out;
    json_t *results = *reply ? get_json_path(parse_json(reply), "data.result") : nullptr;
    return json_array_size(results) ? g_ascii_strtod(get_json_string(results, "0.value.1"), nullptr)
                                    : NAN;
}

static void wait_for_query_result(int port, const char *expression, double expected)
{
    POLL_UNTIL(query_prometheus(port, expression) == expected, "%s is %g, not %g", expression,
               query_prometheus(port, expression), expected);
}

Test(metrics, prometheus_aggregates_a_percentile_across_two_watchers)
{
    struct child *services[] = {start_service(), start_service()};
    struct watch_process stalling = spawn_watch("-p %d", services[0]->pid);
    struct watch_process healthy = spawn_watch("-p %d", services[1]->pid);
    int port = find_free_port();
    write_file("prometheus.yml", FORMAT("global: {scrape_interval: 200ms}\n"
                                        "rule_files: [" ALERTS "]\n"
                                        "scrape_configs: [{job_name: shop, static_configs: "
                                        "[{targets: ['127.0.0.1:%d', '127.0.0.1:%d']}]}]\n",
                                        stalling.port, healthy.port));
    spawn_command("prometheus --config.file prometheus.yml --storage.tsdb.path data "
                  "--web.listen-address 127.0.0.1:%d",
                  port);
    for (int i = 0; i < 3; i++)
        stall_service(services[0]);
    wait_for_query_result(port, "sum(loopscope_loops)", 2);
    wait_for_query_result(port, "sum(loopscope_stalls_total{kind=\"blocking-syscall\"})", 3);

    /* Three calls of 100 ms are in the bucket up to 250 ms. All the heartbeats are short. */
    const char *all = "sum by (le) (loopscope_run_seconds_bucket)";
    const char *reads = "sum by (le) (loopscope_run_seconds_bucket{queue=\"io\"})";
    cr_assert_lt(query_prometheus(port, FORMAT("histogram_quantile(0.5, %s)", all)), 0.001);
    cr_assert_eq(query_prometheus(port, FORMAT("histogram_quantile(1, %s)", all)), 0.25);
    cr_assert_leq(query_prometheus(port, FORMAT("histogram_quantile(0.99, %s)", reads)), 0.25);
    cr_assert_gt(query_prometheus(port, FORMAT("histogram_quantile(0.99, %s)", reads)), 0.1);
    cr_assert_gt(query_prometheus(
                     port, "histogram_quantile(1, sum by (le) (loopscope_wait_seconds_bucket))"),
                 0.05);
    cr_assert_eq(
        query_prometheus(port, "count(loopscope_wait_seconds_count{queue=\"timers\"} > 0)"), 2);
    cr_assert_eq(query_prometheus(port, "count(count_values(\"series\", scrape_samples_scraped))"),
                 1);
}

Test(metrics, promtool_accepts_the_metrics_and_alerts)
{
    struct watch_process watcher = spawn_watch("-p %d", start_service()->pid);
    run_ok(CURL "-o page 127.0.0.1:%d/metrics", watcher.port);
    run_ok("promtool check metrics <page");
    run_ok("promtool check rules " ALERTS);
    run_ok("promtool test rules '" SOURCE_DIR "/tests/integration/alerts_test.yml'");
    run_ok("grep -ohE 'loopscope_[a-z_]+' " ALERTS " '" SOURCE_DIR "/docs/production.md' >names");
    run_ok("sh -ec 'for name in $(cat names); do grep -qw $name page; done'");
    run_ok("sh -ec 'for name in $(grep -oP \"TYPE \\K\\S+\" page); do grep -qx $name names; done'");
}

Test(metrics, server_has_one_path_and_defaults_to_loopback)
{
    pid_t pid = start_service()->pid;
    struct watch_process watcher = spawn_watch("-p %d", pid);
    const char *request = FORMAT(CURL "-o /dev/null -w %%{http_code} 127.0.0.1:%d", watcher.port);
    client_send(client_connect(watcher.port), "GET /metr"); /* must not block other clients */
    cr_assert_str_eq(run_ok("%s/metrics", request).out, "200");
    cr_assert_str_eq(run_ok("%s/d", request).out, "404");
    cr_assert_str_eq(run_ok("%s/metrics -X DELETE", request).out, "405");
    run_ok("grep -q ' 0100007F:%04X 00000000:0000 0A' /proc/net/tcp", watcher.port);
    expect_substring(
        expect_status(run_command(LOOPSCOPE " watch -p %d --listen :%d", pid, watcher.port), 2).err,
        "Address already in use");
    expect_substring(run_ok(LOOPSCOPE " watch -p %d -d 0.1 --listen 127.0.0.2:0", pid).err,
                     "http://127.0.0.2:");
    stop_watch(watcher);
}
