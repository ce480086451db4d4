/* Serves the metrics over HTTP, on a separate thread. */
#pragma once

#include "common/base/error.h"
#include "reports/live/metrics.h"

struct metrics_server;

/* Binds "HOST:PORT", or "PORT" on loopback. */
struct metrics_server *metrics_server_open(const char *address, GError **error);
void metrics_server_close(struct metrics_server *server);

typedef struct metrics_server metrics_server_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(metrics_server_t, metrics_server_close)

/* `metrics` must outlive `server`. */
[[nodiscard]] bool metrics_server_start(struct metrics_server *server, struct metrics *metrics,
                                        GError **error);

const char *metrics_server_get_url(const struct metrics_server *server);
