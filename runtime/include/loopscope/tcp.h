/*
 * TCP servers and clients.
 *
 * A socket is yours from the moment that you get it until you close it, even after an error.
 * The loop frees it after the close callback, or when the loop ends.
 */
#ifndef LOOPSCOPE_TCP_H
#define LOOPSCOPE_TCP_H

#include <loopscope/loop.h>
#include <sys/types.h>

typedef struct ls_tcp ls_tcp;

/* `status` is 0 or a negative error. */
typedef void (*ls_tcp_callback)(ls_loop *loop, ls_tcp *tcp, int status, void *arg);

/*
 * `size` bytes arrived, and `data` is valid until the callback returns. Reading ends with a last
 * call whose `size` is 0 (the peer has finished sending) or a negative error.
 */
typedef void (*ls_tcp_data_callback)(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size,
                                     void *arg);

/*
 * `host` is a numeric IPv4 or IPv6 address; port 0 picks a free port. `on_connection` gets each
 * new socket, or NULL with an error.
 */
LS_API int ls_tcp_listen(ls_loop *loop, ls_tcp **server, const char *host, int port,
                         ls_tcp_callback on_connection, void *arg);
LS_API int ls_tcp_connect(ls_loop *loop, ls_tcp **tcp, const char *host, int port,
                          ls_tcp_callback on_connect, void *arg);

/* The local port, or a negative error. */
LS_API int ls_tcp_port(const ls_tcp *tcp);

/* Starts or resumes reading. */
LS_API int ls_tcp_read(ls_tcp *tcp, ls_tcp_data_callback on_data, void *arg);
LS_API void ls_tcp_pause(ls_tcp *tcp);

enum {
    LS_TCP_FULL = 1,
    LS_TCP_HIGH_WATER = 64 * 1024,
};

/*
 * Sends `data`, keeping a copy of what the kernel cannot take yet. Returns LS_TCP_FULL once more
 * than LS_TCP_HIGH_WATER bytes are kept: the data was accepted, but wait for ls_tcp_drain() before
 * you write more. Once a write has failed, each later one returns that error.
 */
LS_API int ls_tcp_write(ls_tcp *tcp, const void *data, size_t size);

/* Calls back once, when all that was written so far has reached the kernel or has failed. */
LS_API int ls_tcp_drain(ls_tcp *tcp, ls_tcp_callback on_drain, void *arg);

/* Ends the sending side after what was written. Reading goes on. */
LS_API int ls_tcp_shutdown(ls_tcp *tcp);

/*
 * Stops reading, sends what was written, and closes. `on_close`, which may be NULL, runs in the
 * close phase. UV_EALREADY if the socket is already closing.
 */
LS_API int ls_tcp_close(ls_tcp *tcp, ls_callback on_close, void *arg);

/* Closes without sending the rest. Also allowed between ls_tcp_close() and its callback. */
LS_API void ls_tcp_abort(ls_tcp *tcp);

/* The uv_tcp_t underneath, for uv_unref(), socket options and addresses. */
LS_API struct uv_tcp_s *ls_tcp_handle(ls_tcp *tcp);

#define ls_tcp_listen(...) ls_status_here(ls_tcp_listen(__VA_ARGS__))
#define ls_tcp_connect(...) ls_status_here(ls_tcp_connect(__VA_ARGS__))
#define ls_tcp_read(...) ls_status_here(ls_tcp_read(__VA_ARGS__))
#define ls_tcp_drain(...) ls_status_here(ls_tcp_drain(__VA_ARGS__))
#define ls_tcp_close(...) ls_status_here(ls_tcp_close(__VA_ARGS__))

#endif
