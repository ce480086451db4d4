/* The synthetic name of a descriptor's callbacks, such as "read on :3000". */
#pragma once

#include "common/abi/call_names.h"
#include "common/abi/loop.h"

struct socket_call_name get_descriptor_call_name(int fd, enum source source, bool is_outgoing);
