#pragma once

#include "prediction.h"

/* Tries the other alternatives at the choice points of prediction->run, and adds the results. */
void search_alternative_runs(struct prediction *prediction, struct order_program program,
                             struct scenario default_scenario);
