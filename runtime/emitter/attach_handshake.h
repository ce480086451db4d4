#pragma once

#include "common/abi/batch.h"

/* Returns when each tracer of this process has attached, or immediately if there is none. */
void ls__wait_for_attach(const struct loop_registration *registration);
