/* Reads process information from /proc. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/* A file under /proc/PID, or NULL. `size` may be NULL. */
char *proc_read(pid_t pid, const char *entry, size_t *size);

/* Returns the positive numeric names in /proc/`pid`/`entry`, as an array of int. */
GArray *proc_list_ids(pid_t pid, const char *entry);

struct proc_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;
    bool is_code;
    const char *name;
    const char *link; /* opens the file, even if it is deleted or in another mount namespace */
};

/* Visits each mapping of a file, and the vdso, by address. False, with errno, if unreadable. */
bool proc_for_each_mapping(pid_t tid, void (*visit)(const struct proc_mapping *, void *),
                           void *data);

/* Whether proc_mapping.link uses map_files. If not, it is a path and misses deleted files. */
bool proc_has_mapping_links(void);

bool proc_has_thread(pid_t pid, pid_t tid);

bool proc_is_descendant(pid_t pid, pid_t root);

/* Returns the descendants of `root`, as an array of pid_t. */
GArray *proc_list_descendants(pid_t root);

/* Translates `namespace_tid` from the PID namespace of `pid` to the tracer's. 0 if not found. */
pid_t proc_find_thread(pid_t pid, pid_t namespace_tid);

/* Returns the fsuid, the fsgid and then the supplementary groups, as an array of unsigned. */
GArray *proc_read_fs_credentials(pid_t pid);

/* Returns the wall-clock start time, rounded up to a clock tick; 0 if `pid` has exited. */
int64_t proc_read_start_time_us(pid_t pid);

/* The command line, or NULL. */
GStrv proc_read_command(pid_t pid);

/* The short name that ps shows. */
char *proc_read_name(pid_t pid);

/* Returns the monotonic clock offset of the time namespace of process `pid`. */
int64_t proc_read_clock_offset_ns(pid_t pid);
