/* The output of `doctor`. */
#pragma once

#include "common/base/feature_list.h"

#include <stdio.h>

void doctor_print_features(FILE *out, const struct feature_list *list);
