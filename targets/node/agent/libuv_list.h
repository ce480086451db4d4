/* libuv's circular lists. Its header calls their fields private, but their layout is in its ABI. */
#pragma once

#include <stddef.h>

struct __attribute__((may_alias)) libuv_link {
    struct libuv_link *next;
    struct libuv_link *previous;
};

#define GET_LINK(field) ((struct libuv_link *)&(field))
#define GET_CONTAINER(pointer, type, field) ((type *)((char *)(pointer) - offsetof(type, field)))
