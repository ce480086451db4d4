/* The credentials of the user who ran sudo. Without sudo, these functions do nothing. */
#pragma once

#include "common/base/error.h"

/* Call once, before the others. */
[[nodiscard]] bool sudo_user_init(GError **error);

/* Between these two calls, the calling thread accesses files as the sudo user. */
void switch_fs_credentials(void);
void restore_fs_credentials(void);

/* Permanently switches to the sudo user. Returns false and sets errno on failure. */
bool drop_privileges(void);
