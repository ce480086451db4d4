/* Whole-file reads and writes, done on the thread pool. */
#ifndef LOOPSCOPE_FILE_H
#define LOOPSCOPE_FILE_H

#include <loopscope/loop.h>

/*
 * `status` is 0 or a negative error. After a read that succeeded, `data` holds `size` bytes and a
 * terminating NUL, and the loop frees it when the callback returns. Otherwise it is NULL.
 */
typedef void (*ls_file_callback)(ls_loop *loop, int status, const char *data, size_t size,
                                 void *arg);

LS_API int ls_read_file(ls_loop *loop, const char *path, ls_file_callback done, void *arg);

/* Both copy `data` and create the file if needed. Concurrent writes are not ordered. */
LS_API int ls_write_file(ls_loop *loop, const char *path, const void *data, size_t size,
                         ls_file_callback done, void *arg);
LS_API int ls_append_file(ls_loop *loop, const char *path, const void *data, size_t size,
                          ls_file_callback done, void *arg);

#define ls_read_file(...) ls_status_here(ls_read_file(__VA_ARGS__))
#define ls_write_file(...) ls_status_here(ls_write_file(__VA_ARGS__))
#define ls_append_file(...) ls_status_here(ls_append_file(__VA_ARGS__))

#endif
