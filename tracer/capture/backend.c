#include "backend.h"

struct capture_backend *capture_backend_open(enum session_mode mode,
                                             const struct capture_handlers *handlers,
                                             GError **fallback_cause, GError **error)
{
    g_autoptr(GError) last_error = nullptr;
    for (const struct capture_backend_ops *const *ops = capture_backends; *ops; ops++) {
        if (mode != SESSION_MODE_LAUNCH && !(*ops)->can_attach)
            continue;
        if (last_error) {
            g_clear_error(fallback_cause);
            g_propagate_error(fallback_cause, g_steal_pointer(&last_error));
        }
        struct capture_backend *backend = (*ops)->open_backend(mode, handlers, &last_error);
        if (backend)
            return backend;
    }
    g_propagate_error(error, g_steal_pointer(&last_error));
    return nullptr;
}

void capture_backend_close(struct capture_backend *backend)
{
    if (backend)
        backend->ops->close_backend(backend);
}
