/* top on a terminal: updates the view for each snapshot and each key. */
#include "top.h"

#include "screen.h"

constexpr uint64_t notice_duration_ns = 4 * SECOND;

struct display {
    struct top *top;
    struct top_callbacks *top_callbacks;
    struct stall_list stall_rows;
    uint64_t lost;
    struct view view;
    bool has_complete_interval;
    uint64_t notice_until_ns;
};

static void on_notice(const char *text, void *data)
{
    struct display *display = data;
    g_free(display->view.notice);
    display->view.notice = g_strdup(text);
    display->notice_until_ns = clock_now_ns() + notice_duration_ns;
}

static void write_trace(struct display *display)
{
    g_autofree char *message = top_write_trace(display->top);
    on_notice(message, display);
}

static void on_signal(int signal, void *data)
{
    struct display *display = data;
    if (signal == SIGWINCH)
        screen_handle_resize();
    else
        write_trace(display);
    screen_draw(&display->view);
}

/* The selection follows the newest stall, unless it was moved or the details are open. */
static void update_stall_rows(struct view *view, const struct stall_list *stall_rows)
{
    g_autoptr(GPtrArray) previous_rows = view->stall_rows;
    view->stall_rows = stall_list_copy_rows(stall_rows);
    if ((!view->selected && !view->is_detail_open) ||
        stall_list_find_row(view->stall_rows, previous_rows->pdata[view->selected],
                            &view->selected))
        return;
    if (view->is_detail_open)
        g_ptr_array_insert(view->stall_rows, 0,
                           g_ptr_array_steal_index(previous_rows, view->selected));
    view->selected = 0;
}

static void update_tables(struct display *display)
{
    interval_tables_clear(&display->view.tables);
    display->view.tables = interval_tables_create(&display->top->interval, display->top_callbacks);
}

/* Until the first interval is complete, the tables show its partial data. */
static void on_snapshot(const struct snapshot *snapshot, void *data)
{
    struct display *display = data;
    struct view *view = &display->view;
    bool is_complete = top_fill_interval(display->top, snapshot);
    top_callbacks_add(display->top_callbacks, snapshot);
    stall_list_add(&display->stall_rows, snapshot);
    display->lost += snapshot->lost_event_count;
    if (!view->is_paused) {
        if (is_complete || !display->has_complete_interval)
            update_tables(display);
        update_stall_rows(view, &display->stall_rows);
        view->lost = display->lost;
    }
    if (is_complete)
        top_start_next_interval(display->top);
    display->has_complete_interval |= is_complete;
    if (snapshot->time_ns > display->notice_until_ns)
        g_clear_pointer(&view->notice, g_free);
    screen_draw(view);
}

static void move_selection(struct view *view, int step)
{
    if (view->is_detail_open)
        view->scroll = MAX((int)view->scroll + step, 0);
    else
        view->selected = MAX(MIN((int)view->selected + step, (int)view->stall_rows->len - 1), 0);
}

static void handle_key(struct display *display, enum key key)
{
    struct view *view = &display->view;
    if (key != KEY_IS_OTHER)
        g_clear_pointer(&view->notice, g_free);
    switch (key) {
    case KEY_IS_QUIT:
        live_session_stop(&display->top->session);
        break;
    case KEY_IS_UP:
    case KEY_IS_DOWN:
        move_selection(view, key == KEY_IS_UP ? -1 : 1);
        break;
    case KEY_IS_OPEN:
    case KEY_IS_BACK:
        view->is_detail_open = key == KEY_IS_OPEN && !view->is_detail_open && view->stall_rows->len;
        view->scroll = 0;
        break;
    case KEY_IS_SORT:
        view->sort_key = (view->sort_key + 1) % SORT_KEY_COUNT;
        break;
    case KEY_IS_PAUSE:
        view->is_paused = !view->is_paused;
        break;
    case KEY_IS_RESET:
        top_callbacks_free(display->top_callbacks);
        display->top_callbacks = top_callbacks_new();
        on_notice("the callback statistics were reset", display);
        break;
    case KEY_IS_WRITE:
        write_trace(display);
        break;
    default:
        break;
    }
}

static void on_input(void *data)
{
    struct display *display = data;
    for (enum key key; (key = screen_read_key()) != KEY_IS_NONE;)
        handle_key(display, key);
    screen_draw(&display->view);
}

void top_run_interactive(struct top *top, GError **error)
{
    if (!screen_open(error))
        return;
    struct display display = {top, top_callbacks_new(),
                              .view.target = live_recorder_get_command(top->session.recorder)};
    stall_list_init(&display.stall_rows, top->session.start_ns);
    display.view.stall_rows = stall_list_copy_rows(&display.stall_rows);
    update_tables(&display);
    live_session_run(
        &top->session,
        (struct live_session_handlers){on_snapshot, on_signal, on_notice, on_input, &display},
        error);
    screen_close();
    interval_tables_clear(&display.view.tables);
    g_ptr_array_unref(display.view.stall_rows);
    g_free(display.view.notice);
    stall_list_clear(&display.stall_rows);
    top_callbacks_free(display.top_callbacks);
}
