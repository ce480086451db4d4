#include "table.h"

#include "text_output.h"

#include <string.h>

struct table {
    const char *alignment;
    size_t column_count;
    long *widths;
    GPtrArray *cells;
};

struct table *table_new(const char *alignment)
{
    struct table table = {alignment, strlen(alignment), g_new0(long, strlen(alignment)),
                          g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&table, sizeof table);
}

void table_add_cell(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cell = format_escaped(format, arguments);
    va_end(arguments);
    long *width = &table->widths[table->cells->len % table->column_count];
    *width = MAX(*width, g_utf8_strlen(cell, -1));
    g_ptr_array_add(table->cells, cell);
}

void table_add_row(struct table *table, const char *const *cells)
{
    for (size_t i = 0; i < table->column_count; i++)
        table_add_cell(table, "%s", cells[i]);
}

void table_finish(struct table *table, FILE *out)
{
    for (guint i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        size_t column = i % table->column_count;
        int padding = (int)(table->widths[column] - g_utf8_strlen(cell, -1));
        gboolean is_last = column + 1 == table->column_count;
        if (table->alignment[column] == 'r')
            fprintf(out, "%*s%s", padding, "", cell);
        else
            fprintf(out, "%s%*s", cell, is_last ? 0 : padding, "");
        fputs(is_last ? "\n" : "  ", out);
    }
    g_ptr_array_unref(table->cells);
    g_free(table->widths);
    g_free(table);
}

GStrv table_finish_as_lines(struct table *table)
{
    g_autofree char *text = nullptr;
    FILE *out = open_memstream(&text, &(size_t){});
    table_finish(table, out);
    fclose(out);
    return g_strsplit(g_strchomp(text), "\n", -1);
}
