/* What the ranks' GPUs did. None of its seconds is ever added to the host's. */
#pragma once

#include "base/map.h"
#include "format/device_work.h"
#include "reports/model/spread.h"

/* Counts are sums over ranks. */
struct device_amounts {
    double calls;
    double bytes;
    double pageable_seconds;
    struct spread time;
};

/* A kernel or a kind of transfer. */
struct work_row {
    uint32_t function;
    uint32_t site; /* that launched it; 0 if that is not known, or not wanted */
    struct device_amounts amounts;
};

struct work_list {
    ARRAY(struct work_row) rows;
    struct map numbers;
};

/* One rank's use of one device, over the whole run. The texts are the catalog's words. */
struct device_row {
    const char *host;
    const char *id;
    const char *name;
    unsigned number; /* on that rank */
    unsigned user;   /* 1 + the rank; 0 stands for all that could see it and did not use it */
    double busy_seconds;
    double watched_seconds;
    double peak_bytes;
};

struct device_table {
    struct work_list kernels;
    struct work_list by_site;
    struct device_amounts directions[WORK_KERNEL]; /* at the first transfer that has each */
    ARRAY(struct device_row) devices;
    struct map device_numbers;
};

/* These make the row if need be. The pointer lasts until the next one is made. */
struct work_row *work_list_row(struct work_list *list, uint32_t function, uint32_t site);
struct device_row *device_table_row(struct device_table *table, const struct device_row *like);

/* WORK_KERNEL unless that is the name of a transfer's frame. */
enum device_work device_work_named(const char *name);
/* Its index in `directions`. */
enum device_work direction_of(enum device_work transfer);

void device_table_free(struct device_table *table);
