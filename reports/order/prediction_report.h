/* A predicted order, as docs/order.md describes it. */
#pragma once

#include "analyzer/order/prediction.h"

#include <stdio.h>

void prediction_print_text(FILE *out, const char *path, const struct prediction *prediction);
void prediction_print_json(FILE *out, const struct prediction *prediction);
