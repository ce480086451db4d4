/* Reads V8 strings in all representations: sequential, external, cons, sliced and thin. */
#pragma once

#include "heap.h"

/*
 * Returns the code units, in UTF-16 if it sets `is_wide` and otherwise in Latin-1; NULL if `string`
 * is not a string or exceeds `max_units`.
 */
GBytes *v8_string_read_units(struct v8_heap *heap, tagged_t string, uint32_t max_units,
                             bool *is_wide);

/* Returns the first `max_units` code units in UTF-8; NULL if `string` is empty or not a string. */
char *v8_string_read(const struct v8_heap *heap, tagged_t string, uint32_t max_units);

bool v8_is_string(const struct v8_heap *heap, tagged_t object);

/* Whether `object` is a string, or an Oddball such as undefined. */
bool v8_is_optional_string(const struct v8_heap *heap, tagged_t object);

uint32_t v8_string_get_length(const struct v8_heap *heap, tagged_t string);

/* Whether `word` is a whole word in the `count` code units of `string` from index `start`. */
bool v8_string_contains_word(const struct v8_heap *heap, tagged_t string, uint32_t start,
                             uint32_t count, const char *word);
