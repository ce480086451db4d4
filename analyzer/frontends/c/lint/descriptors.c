#include "descriptors.h"

#include "api_conditions.h"

#include <sys/socket.h>

constexpr int ACCEPT4_FLAGS_POSITION = 4;
constexpr int SOCKET_TYPE_POSITION = 2;
constexpr uint64_t SOCKET_TYPE_MASK = 0xf;

static bool opens_in_blocking_mode(struct call_context *context, const struct call_site *call,
                                   const struct api *api)
{
    if (api->effect == EFFECT_ACCEPTS)
        return !(call_context_evaluate_argument(context, call, ACCEPT4_FLAGS_POSITION).bits &
                 SOCK_NONBLOCK);
    return api->effect != EFFECT_OPENS_MEMORY && api_conditions_are_met(context, call, api);
}

/* A write to a pipe or a datagram socket blocks only if its buffer is full. */
static bool has_buffered_writes(struct call_context *context, const struct call_site *call,
                                const struct api *api)
{
    if (api->effect != EFFECT_OPENS_SOCKET)
        return api->effect == EFFECT_OPENS_PIPE;
    uint64_t type = call_context_evaluate_argument(context, call, SOCKET_TYPE_POSITION).bits;
    return (type & SOCKET_TYPE_MASK) != SOCK_STREAM;
}

static void mark_nonblocking(struct call_context *context, const struct flow_node *argument)
{
    g_autoptr(GPtrArray) descriptors = api_conditions_list_descriptors(context, argument);
    for (guint i = 0; i < descriptors->len; i++)
        ((struct abstract_object *)descriptors->pdata[i])->is_made_nonblocking = true;
}

void descriptors_classify(struct call_context *context, const struct call_site *call,
                          const struct api *api)
{
    struct abstract_object *opened = call->opened_descriptor;
    if (opened && effect_opens_descriptor(api->effect)) {
        opened->blocks_reads = opens_in_blocking_mode(context, call, api);
        opened->blocks_writes = opened->blocks_reads && !has_buffered_writes(context, call, api);
    }
    if (api->effect == EFFECT_SETS_NONBLOCKING && api_conditions_are_met(context, call, api))
        mark_nonblocking(context, call_site_get_argument(call, api->operand_position)->value);
}
