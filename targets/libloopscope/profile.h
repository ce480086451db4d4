/* The loop profile of a program on libloopscope. */
#pragma once

#include "analyzer/model/loop_profile.h"

extern const struct loop_profile libloopscope_profile;
