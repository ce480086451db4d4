#pragma once

#include "call_context.h"

/* Records the mode of the descriptors that `call` opens or makes nonblocking, if it does either. */
void descriptors_classify(struct call_context *context, const struct call_site *call,
                          const struct api *api);
