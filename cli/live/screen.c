#include "screen.h"

#include "reports/format/format.h"
#include "reports/format/text_output.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

enum {
    ALARM_PAIR = 1,
    BAR_COLUMNS = 20,
    MIN_LOOP_ROWS = 3,
    MIN_HEIGHT_FOR_LOOP_TABLE = 13, /* of the area above the stall list */
    SCREEN_ROWS_PER_LOOP_ROW = 8,
    ESCAPE = 27,
    ESCAPE_DELAY_MS = 25,
};

static SCREEN *terminal;

bool screen_open(GError **error)
{
    if (!(terminal = newterm(nullptr, stdout, stdin)))
        return set_error(error, FAILURE_INPUT,
                         "cannot draw on a terminal of type '%s'; set TERM, or pipe the output",
                         g_getenv("TERM") ?: "");
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    if (!*(g_getenv("NO_COLOR") ?: "") && start_color() == OK && use_default_colors() == OK)
        init_pair(ALARM_PAIR, COLOR_RED, -1);
    return true;
}

void screen_close(void)
{
    endwin();
    delscreen(terminal);
}

void screen_handle_resize(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        resizeterm(size.ws_row, size.ws_col);
}

/* Draws one line, truncated to the screen width, and increments `row`. */
static void G_GNUC_PRINTF(3, 4) draw_line(int *row, attr_t style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_escaped(format, arguments);
    va_end(arguments);
    if (move((*row)++, 0) == ERR)
        return;
    attrset((int)style);
    hline(' ' | style, COLS);
    for (const char *cursor = text; *cursor; cursor = g_utf8_next_char(cursor)) {
        wchar_t character = (wchar_t)g_utf8_get_char(cursor);
        character = wcwidth(character) < 0 ? '?' : character; /* unprintable in the locale */
        if (getcury(stdscr) >= *row || getcurx(stdscr) + wcwidth(character) > COLS)
            break;
        if (addnwstr(&character, 1) == ERR)
            break;
    }
}

static attr_t get_alarm_style(void)
{
    return A_BOLD | COLOR_PAIR(ALARM_PAIR);
}

static void draw_table(int *row, char **lines, int max_rows)
{
    draw_line(row, A_REVERSE, "%s", *lines++);
    for (; *lines && max_rows > 0; max_rows--)
        draw_line(row, A_NORMAL, "%s", *lines++);
}

static const struct stall_row *get_stall_row(const struct view *view, guint index)
{
    return view->stall_rows->pdata[index];
}

static void draw_header(int *row, const struct view *view)
{
    const struct interval_tables *tables = &view->tables;
    g_autofree char *bar = g_strnfill((size_t)(tables->utilisation * BAR_COLUMNS + 0.5), '|');
    draw_line(row, A_BOLD, "%s%s  %s lost  %s", view->is_paused ? "PAUSED  " : "", tables->summary,
              format_count(view->lost).text, view->target);
    draw_line(row, A_NORMAL, "Busy [%-*s] %5.1f%% %s", BAR_COLUMNS, bar, 100 * tables->utilisation,
              tables->phases);
}

static void draw_stall_list(int *row, const struct view *view, int max_rows)
{
    guint first = (guint)MAX((int)view->selected + 1 - max_rows, 0);
    draw_line(row, A_REVERSE, "%s", view->stall_rows->len ? "Recent stalls" : "No stalls yet");
    for (guint i = first; i < view->stall_rows->len && (int)(i - first) < max_rows; i++) {
        const struct stall_row *stall = get_stall_row(view, i);
        bool is_selected = i == view->selected;
        draw_line(row,
                  stall->is_ongoing ? get_alarm_style()
                  : is_selected     ? A_BOLD
                                    : A_NORMAL,
                  "%c %s", is_selected ? '>' : ' ', stall->line);
    }
}

/* The stall list is fixed to the bottom third, whatever the height of the tables above it. */
static void draw_overview(int row, const struct view *view)
{
    const struct interval_tables *tables = &view->tables;
    int list_height = MAX((LINES - 3) / 3, 1);
    int list_row = LINES - 2 - list_height;
    if (tables->loops && list_row - row >= MIN_HEIGHT_FOR_LOOP_TABLE)
        draw_table(&row, tables->loops, MAX(MIN_LOOP_ROWS, LINES / SCREEN_ROWS_PER_LOOP_ROW));
    draw_table(&row, tables->queues, list_row - row - 1);
    if (row < list_row)
        draw_table(&row, tables->callbacks[view->sort_key], list_row - row - 1);
    draw_stall_list(&list_row, view, list_height);
}

static void draw_stall_detail(int row, struct view *view)
{
    const struct stall_row *stall = get_stall_row(view, view->selected);
    int rows = LINES - 2 - row;
    draw_line(&row, A_REVERSE, "%s", stall->detail_lines[0]);
    view->scroll =
        MIN(view->scroll, (guint)MAX((int)g_strv_length(stall->detail_lines) - 1 - rows, 0));
    for (char **line = stall->detail_lines + 1 + view->scroll; *line && rows > 0; line++, rows--)
        draw_line(&row, A_NORMAL, "%s", *line);
}

static void draw_footer(const struct view *view)
{
    int row = LINES - 1;
    const char *pause = view->is_paused ? "resume" : "pause";
    if (view->notice)
        draw_line(&row, A_REVERSE | A_BOLD, "%s", view->notice);
    else if (view->is_detail_open)
        draw_line(&row, A_REVERSE, "q quit  p %s  w write trace  Esc back  Up/Down scroll", pause);
    else
        draw_line(&row, A_REVERSE, "q quit  p %s  w write trace  Enter open  r reset  s sort: %s",
                  pause, get_sort_key_name(view->sort_key));
}

void screen_draw(struct view *view)
{
    int row = 0;
    erase();
    draw_header(&row, view);
    if (view->is_detail_open)
        draw_stall_detail(row, view);
    else
        draw_overview(row, view);
    draw_footer(view);
    refresh();
}

enum key screen_read_key(void)
{
    static const struct {
        int code;
        enum key key;
    } keys[] = {
        {ERR, KEY_IS_NONE},    {'q', KEY_IS_QUIT},       {KEY_UP, KEY_IS_UP},
        {'k', KEY_IS_UP},      {KEY_DOWN, KEY_IS_DOWN},  {'j', KEY_IS_DOWN},
        {'\n', KEY_IS_OPEN},   {KEY_ENTER, KEY_IS_OPEN}, {KEY_RIGHT, KEY_IS_OPEN},
        {ESCAPE, KEY_IS_BACK}, {KEY_LEFT, KEY_IS_BACK},  {KEY_BACKSPACE, KEY_IS_BACK},
        {'s', KEY_IS_SORT},    {'p', KEY_IS_PAUSE},      {' ', KEY_IS_PAUSE},
        {'r', KEY_IS_RESET},   {'w', KEY_IS_WRITE},
    };
    int code = getch();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].code == (code >= 'A' && code <= 'Z' ? g_ascii_tolower((char)code) : code))
            return keys[i].key;
    return KEY_IS_OTHER;
}
