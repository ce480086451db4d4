/* A text table. Each column has the width of its widest cell. */
#pragma once

#include <glib.h>
#include <stdio.h>

struct table;

/* `alignment` has an 'l' or an 'r' for each column. */
struct table *table_new(const char *alignment);

/* Adds the next cell, in row-major order. */
void table_add_cell(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_add_row(struct table *table, const char *const *cells);

/* Prints the table and frees it. */
void table_finish(struct table *table, FILE *out);

/* Frees the table and returns its lines, which the caller frees. */
GStrv table_finish_as_lines(struct table *table);
