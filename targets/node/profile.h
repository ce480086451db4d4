/* The loop profile of Node. */
#pragma once

#include "analyzer/model/loop_profile.h"

extern const struct loop_profile node_profile;
