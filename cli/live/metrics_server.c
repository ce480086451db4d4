#include "metrics_server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 64,
    IDLE_TIMEOUT_SECONDS = 10,
};

#define LOOPBACK "127.0.0.1"

struct metrics_server {
    int fd; /* owned by `daemon` once that has started */
    struct MHD_Daemon *daemon;
    char *url;
};

static struct addrinfo *resolve_address(const char *address, GError **error)
{
    g_autofree char *full =
        strchr(address, ':') ? g_strdup(address) : g_strconcat(":", address, nullptr);
    g_autofree char *uri = g_strconcat("//", full, nullptr);
    g_autofree char *host = nullptr;
    g_autofree char *path = nullptr;
    int port = -1;
    if (!g_uri_split(uri, G_URI_FLAGS_NONE, nullptr, nullptr, &host, &port, &path, nullptr, nullptr,
                     nullptr) ||
        port < 0 || *path) {
        set_error(error, FAILURE_INPUT,
                  "--listen: '%s' is not a port, or a host and a port, as in 9464 or 10.0.0.5:9464",
                  address);
        return nullptr;
    }
    struct addrinfo *found = nullptr;
    g_autofree char *service = g_strdup_printf("%d", port);
    bool is_local = !*host || g_ascii_strcasecmp(host, "localhost") == 0;
    int status = getaddrinfo(is_local ? LOOPBACK : host, service,
                             &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        set_error(error, FAILURE_INPUT, "--listen: cannot resolve host %s: %s", host,
                  gai_strerror(status));
    return found;
}

static char *format_url(int fd)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getsockname(fd, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_uri_join(G_URI_FLAGS_NONE, "http", nullptr, host, (int)strtol(port, nullptr, 10),
                      "/metrics", nullptr, nullptr);
}

struct metrics_server *metrics_server_open(const char *address, GError **error)
{
    struct addrinfo *resolved = resolve_address(address, error);
    if (!resolved)
        return nullptr;
    g_autoptr(metrics_server_t) server = g_new0(struct metrics_server, 1);
    int fd = server->fd =
        socket(resolved->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, resolved->ai_addr, resolved->ai_addrlen) == 0 && listen(fd, MAX_CONNECTIONS) == 0)
        server->url = format_url(fd);
    else
        set_errno_error(error, FAILURE_INPUT, "cannot listen on %s", address);
    freeaddrinfo(resolved);
    return server->url ? g_steal_pointer(&server) : nullptr;
}

void metrics_server_close(struct metrics_server *server)
{
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    else
        close(server->fd);
    g_free(server->url);
    g_free(server);
}

const char *metrics_server_get_url(const struct metrics_server *server)
{
    return server->url;
}

/* Takes ownership of `text`. */
static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status, char *text)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(strlen(text), text, g_free);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            "text/plain; version=0.0.4; charset=utf-8");
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result on_request(void *metrics, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, // NOLINT(readability-non-const-parameter)
                                  void **state)
{
    if (!g_str_equal(method, MHD_HTTP_METHOD_GET) && !g_str_equal(method, MHD_HTTP_METHOD_HEAD))
        return send_response(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
                             g_strdup("Only GET and HEAD.\n"));
    if (!g_str_equal(url, "/metrics"))
        return send_response(connection, MHD_HTTP_NOT_FOUND,
                             g_strdup("The metrics are at /metrics.\n"));
    return send_response(connection, MHD_HTTP_OK, metrics_format(metrics));
}

bool metrics_server_start(struct metrics_server *server, struct metrics *metrics, GError **error)
{
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD, 0, nullptr, nullptr, on_request, metrics,
        MHD_OPTION_LISTEN_SOCKET, server->fd, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_SECONDS, MHD_OPTION_END);
    return server->daemon ||
           set_errno_error(error, FAILURE_TRACING, "cannot serve %s", server->url);
}
