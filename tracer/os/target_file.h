/* Opens a file whose path a target controls. */
#pragma once

/* Opens a regular file for reading, never a FIFO or device. Returns -1 and sets errno on error. */
int target_file_open(const char *path);
