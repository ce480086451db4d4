/* The templates in this file have the fields that reports/format/rule_format.h lists. */
#include "order_format.h"

#include "analyzer/timeline/call_order.h"
#include "reports/format/frame_format.h"
#include "reports/format/rule_format.h"

static const char *const flip_templates[FLIP_COUNT] = {
    [FLIP_FIRST_READY_LATER] = "Had $A been ready that much later, $B could have run first.",
    [FLIP_PHASE_SOONER] = "Had the loop reached the $p phase that much sooner, $A would not have "
                          "been ready, and $B could have run first.",
    [FLIP_PHASE_LATER] =
        "Had the loop reached the previous $q phase that much later, $B would have "
        "been ready for it, and could have run first.",
    [FLIP_SHARED_TIMER_LIST] =
        "When the loop is that late for $A, both are overdue, and $B can run "
        "first, with an older timer of its own duration.",
    [FLIP_LOOP_SLOWER] = "Had the loop of $A been that much slower, $B would have run first.",
};

struct order_format_context {
    const struct trace *trace;
    const struct explanation *explanation;
    const struct order_link *link;
};

static const struct site *get_entry_site(const struct trace *trace,
                                         const struct history_entry *entry)
{
    return trace_get_site(trace, entry->loop, entry->call.site);
}

static const char *get_entry_name(const struct trace *trace, const struct history_entry *entry)
{
    return frame_get_label(trace_get_frame(trace, get_entry_site(trace, entry)->callback));
}

static bool is_name_collision(const struct trace *trace, const struct history_entry *a,
                              const struct history_entry *b)
{
    return (a->loop != b->loop || a->call.number != b->call.number) &&
           g_str_equal(get_entry_name(trace, a), get_entry_name(trace, b));
}

static bool is_name_ambiguous(const struct order_format_context *context,
                              const struct history_entry *entry)
{
    const struct order_explanation *order = &context->explanation->order;
    for (const struct order_link *link = order->links; link < order->links + order->link_count;
         link++)
        if (is_name_collision(context->trace, entry, &link->first) ||
            is_name_collision(context->trace, entry, &link->second) ||
            is_name_collision(context->trace, entry, &link->ancestor))
            return true;
    return false;
}

static void append_name(GString *output, const struct order_format_context *context,
                        const struct history_entry *entry)
{
    g_string_append(output, get_entry_name(context->trace, entry));
    if (is_name_ambiguous(context, entry))
        g_string_append_printf(output, " #%" G_GUINT64_FORMAT,
                               compute_call_id(context->trace, entry->loop, entry->call.number));
}

static void append_ready_time(GString *output, const struct order_format_context *context,
                              const struct call *call)
{
    if (call->wait_kind == WAIT_UNKNOWN) {
        g_string_append(output, "at an unknown time");
        return;
    }
    g_string_append(output, call->wait_kind == WAIT_EXACT ? "at " : "no sooner than ");
    g_string_append(output,
                    format_timestamp(context->explanation->start_ns, call->enqueued_ns).text);
}

static void append_field(GString *output, const struct order_format_context *context, char field)
{
    const struct order_link *link = context->link;
    const struct history_entry *entry = strchr("Bbqs", field) ? &link->second : &link->first;
    if (g_ascii_isupper(field))
        append_name(output, context, field == 'P' ? &link->ancestor : entry);
    else if (field == 'a' || field == 'b')
        g_string_append(
            output, get_callback_noun(entry->queue, get_entry_site(context->trace, entry)->source));
    else if (field == 'p' || field == 'q')
        g_string_append(output, get_phase_name(entry->call.phase));
    else if (field == 't')
        g_string_append(
            output, format_timestamp(context->explanation->start_ns, entry->phase_began_ns).text);
    else
        append_ready_time(output, context, &entry->call);
}

static char *expand_template(GString *output, const char *pattern,
                             const struct order_format_context *context)
{
    for (; *pattern; pattern++) {
        if (*pattern == '$')
            append_field(output, context, *++pattern);
        else
            g_string_append_c(output, *pattern);
    }
    return g_string_free(output, false);
}

static const char *select_template(const struct order_link *link)
{
    const struct history_entry *second = &link->second;
    bool is_direct = link->ancestor.call.number == second->call.number;
    if (link->rule == RULE_PARENT &&
        call_evaluates_module(link->first.queue, link->first.call.number))
        return "$A is an ES module, which runs to its end or its first await before any callback "
               "that it leads to.";
    if (link->rule == RULE_PARENT && link->first.queue == QUEUE_MAIN)
        return "$A is the main script, which runs to its end before any callback.";
    if (link->rule == RULE_PARENT && link->ancestor.previous_run == link->first.call.number)
        return is_direct ? "$B is the next run of the same $b as $A."
                         : "$B descends from $P, the next run of the same $a as $A.";
    if (link->rule == RULE_PARENT && link->ancestor.call.parent != link->first.call.number)
        return "$B descends from a tick or microtask that followed $A.";
    if (link->rule == RULE_PARENT && !is_direct)
        return "$A scheduled $P, from which $B descends.";
    if (link->rule == RULE_LATER_PARENT && is_direct)
        return "$B had not been scheduled when $A ran: a later call scheduled it.";
    if (link->rule == RULE_PRIORITY && second->queue == QUEUE_MICROTASK)
        return "The loop runs all ticks that are waiting, and then the microtasks. So $a $A came "
               "before $b $B.";
    if (link->rule == RULE_FIFO && second->queue == QUEUE_TIMERS)
        return "Timers of one duration run in the order that they were set, and $A was set before "
               "$B.";
    if (link->rule == RULE_PHASE && second->queue == link->first.queue)
        return "$A ran in one $p phase, and $B had to wait for the next.";
    return get_rule_description(link->rule).text;
}

char *format_order_link(const struct trace *trace, const struct explanation *explanation, int index)
{
    struct order_format_context context = {trace, explanation, &explanation->order.links[index]};
    GString *output = g_string_new(nullptr);
    g_string_printf(output, "Rule: %s. ", get_rule_description(context.link->rule).rule);
    return expand_template(output, select_template(context.link), &context);
}

char *format_order_verdict(const struct trace *trace, const struct explanation *explanation)
{
    const struct order_explanation *order = &explanation->order;
    if (order->verdict == ORDER_GUARANTEED)
        return g_strdup("This order is guaranteed: no change of timing would reverse it.");
    if (order->verdict == ORDER_NO_RULES)
        return g_strdup("The ordering rules of this kind of loop are unknown.");
    if (order->verdict == ORDER_UNKNOWN)
        return g_strdup("The trace cannot show whether this order always holds. That depends on "
                        "calls that have no record or are too far back, on timers that never "
                        "ran, or on a promise reaction that waited for several callbacks.");
    struct order_format_context context = {trace, explanation,
                                           &order->links[order->link_count - 1]};
    GString *output = g_string_new("This order is a race");
    if (context.link->first.call.wait_kind == WAIT_EXACT &&
        context.link->second.call.wait_kind == WAIT_EXACT) {
        g_string_append_printf(output, ", with a margin of %s. ",
                               format_duration(order->margin_ns).text);
        return expand_template(output, flip_templates[order->flip], &context);
    }
    return expand_template(
        output,
        ". The trace does not show just when $A and $B were ready, so the margin "
        "is unknown.",
        &context);
}
