#pragma once

/* A name, laid out as ITT's domains and string handles are: programs read both directly. */
struct itt_domain {
    volatile int is_enabled;
    const char *name;
    void *unused[3];
    struct itt_domain *next;
};

struct itt_string {
    const char *text;
    void *unused[4];
};

struct handle {
    struct itt_string string;
    struct itt_domain domain;
};

/* The same one for equal names, for as long as the process lives. NULL without memory or name. */
struct handle *handle_of(const char *name);
