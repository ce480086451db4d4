/* The loop profile of a program that calls epoll itself. */
#pragma once

#include "analyzer/model/loop_profile.h"

extern const struct loop_profile epoll_profile;
