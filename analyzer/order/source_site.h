#pragma once

/*
 * A construct in the program's source. The front end owns it, and has one for each construct, so
 * equal pointers mean the same construct.
 */
struct source_site {
    const char *name; /* of what it calls or declares, or NULL */
    const char *file; /* interned */
    unsigned line;
};
