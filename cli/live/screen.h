/* Draws top's view with ncurses. */
#pragma once

#include "common/base/error.h"
#include "reports/live/interval_tables.h"
#include "reports/live/stall_list.h"

/* The state of the screen. */
struct view {
    const char *target;
    struct interval_tables tables;
    uint64_t lost;
    GPtrArray *stall_rows;
    guint selected;
    bool is_detail_open; /* the selected stall's details fill the screen */
    guint scroll;        /* of the details */
    enum sort_key sort_key;
    bool is_paused;
    char *notice; /* may be NULL */
};

enum key {
    KEY_IS_NONE,
    KEY_IS_OTHER,
    KEY_IS_QUIT,
    KEY_IS_UP,
    KEY_IS_DOWN,
    KEY_IS_OPEN,
    KEY_IS_BACK,
    KEY_IS_SORT,
    KEY_IS_PAUSE,
    KEY_IS_RESET,
    KEY_IS_WRITE,
};

[[nodiscard]] bool screen_open(GError **error);
void screen_close(void);
void screen_handle_resize(void);

/* Also clamps view->scroll to the length of the details. */
void screen_draw(struct view *view);

/* Does not block: returns KEY_IS_NONE if no input is available. */
enum key screen_read_key(void);
