/* -O gpu: what the devices did, which lines asked for it, and what the host did while they idled.
 */
#include "reports/analysis/gpu.h"

#include <math.h>

#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"

enum { USUAL_ROWS = 25, SUMMARY_ROWS = 5 };

struct listing {
    const struct model *model;
    size_t most_shown;
};

bool model_has_devices(const struct model *model)
{
    return measures_find(&model->overview.measures, DEVICE_BUSY_NAME);
}

static double total_of(const struct model *model, const char *measure)
{
    return measures_total(&model->overview.measures, measure).sum;
}

static struct row *add_row(struct table *table, const struct listing *listing, char *label)
{
    bool is_hidden = table->row_count >= listing->most_shown;
    struct row *row = table_add_row(table, label);
    row->is_hidden = is_hidden;
    return row;
}

static void note_hidden(struct table *table, const struct listing *listing)
{
    if (table->row_count > listing->most_shown)
        table_add_hint(table, "Not shown: %zu more; -O gpu -T shows all.",
                       table->row_count - listing->most_shown);
}

static void add_time_columns(struct table *table, bool is_sampled)
{
    TABLE_COLUMN(table, .heading = "Time%", .kind = COLUMN_PERCENT);
    TABLE_COLUMN(table, "time", "Time", COLUMN_SPREAD, .unit = UNIT_SECONDS,
                 .is_sampled = is_sampled);
    TABLE_COLUMN(table, .heading = table->ranks > 1 ? "Max" : NULL, .kind = COLUMN_SECONDS,
                 .is_statistic = true);
}

static void put_time(struct table *table, const struct model *model, const struct spread *time,
                     const char *whole)
{
    table_put_number(table, percent_of(time->sum, total_of(model, whole)));
    table_put_spread(table, time, &model->overview.ranks);
    table_put_number(table, time->max);
}

static void add_work_columns(struct table *table)
{
    add_time_columns(table, false);
    TABLE_COLUMN(table, "calls", "Calls", COLUMN_COUNT, .is_summed = true);
    TABLE_COLUMN(table, .heading = "us/\nCall", .kind = COLUMN_RATIO, .is_statistic = true,
                 .decimals = 1);
}

static void put_work(struct table *table, const struct model *model,
                     const struct device_amounts *amounts)
{
    put_time(table, model, &amounts->time, DEVICE_TIME_MEASURE);
    table_put_number(table, amounts->calls);
    table_put_number(table, amounts->calls > 0 ? 1e6 * amounts->time.sum / amounts->calls : NAN);
}

typedef ARRAY(const struct work_row *) sorted_work;

static int compare_work(const void *left, const void *right, void *model)
{
    const struct work_row *a = *(const struct work_row *const *)left;
    const struct work_row *b = *(const struct work_row *const *)right;
    int order = COMPARE(b->amounts.time.sum, a->amounts.time.sum);
    return order ? order
                 : strcmp(function_name(model, a->function), function_name(model, b->function));
}

static sorted_work sort_work(const struct model *model, const struct work_list *list,
                             struct labels *labels)
{
    sorted_work sorted = {0};
    ARRAY_EACH (row, list->rows) {
        *ARRAY_ADD(sorted) = row;
        labels_show(labels, row->function);
    }
    if (sorted.count)
        qsort_r(sorted.items, sorted.count, ITEM_SIZE(sorted), compare_work, (void *)model);
    return sorted;
}

static void fill_kernels(struct table *table, const void *context)
{
    const struct listing *listing = context;
    const struct model *model = listing->model;
    AUTO_LABELS struct labels labels = labels_new(model);
    sorted_work sorted = sort_work(model, &model->devices.kernels, &labels);
    ARRAY_EACH (row, sorted) {
        add_row(table, listing, xstrdup(label_of(&labels, (*row)->function)));
        table_put_text(table, function_name(model, (*row)->function));
        put_work(table, model, &(*row)->amounts);
    }
    free(sorted.items);
    note_hidden(table, listing);
    double busy = total_of(model, DEVICE_BUSY_NAME);
    double watched = busy + total_of(model, DEVICE_IDLE_NAME);
    table_add_note(table, "A rank's devices have work for %.3f s of %.3f s (%.0f%%).",
                   busy / (double)table->ranks, watched / (double)table->ranks,
                   percent_of(busy, watched));
    if (model->selection.window.is_set)
        table_add_note(table, "In a window, calls and bytes are divided as their time is.");
}

static void fill_copies(struct table *table, const void *context)
{
    const struct model *model = ((const struct listing *)context)->model;
    for (enum device_work work = 0; work < WORK_KERNEL; work++) {
        const struct device_amounts *amounts = &model->devices.directions[work];
        if (amounts->calls + amounts->time.sum <= 0)
            continue;
        char *label = xstrdup(device_transfer_of(work)->direction);
        for (char *at = label; (at = strchr(at, '_'));)
            *at = ' ';
        /* Programs find it beside the copies. */
        table_add_row(table, label)->is_remark = work == WORK_MEMSET;
        table_put_text(table, device_transfer_of(work)->direction);
        put_work(table, model, amounts);
        table_put_number(table, amounts->bytes);
        table_put_number(table,
                         amounts->time.sum > 0 ? amounts->bytes / amounts->time.sum / 1e9 : NAN);
        table_put_number(table, amounts->pageable_seconds);
    }
}

static char *site_label(struct labels *labels, const struct site *site, const char *work)
{
    if (site->function == NO_FUNCTION)
        return concat(work, " from an unknown place", NULL);
    AUTO_FREE char *line =
        site->file ? formatted(" (%s:%u)", file_name(site->file), site->line) : xstrdup("");
    return concat(work, " from ", label_of(labels, site->function), line, NULL);
}

static void fill_sites(struct table *table, const void *context)
{
    const struct listing *listing = context;
    const struct model *model = listing->model;
    const struct site *sites = model->catalog.sites.items;
    AUTO_LABELS struct labels labels = labels_new(model);
    /* Apart, or a kernel would be told from its caller of the same name. */
    AUTO_LABELS struct labels callers = labels_new(model);
    sorted_work sorted = sort_work(model, &model->devices.by_site, &labels);
    ARRAY_EACH (row, sorted)
        labels_show(&callers, sites[(*row)->site].function);
    ARRAY_EACH (row, sorted) {
        const struct site *site = &sites[(*row)->site];
        add_row(table, listing, site_label(&callers, site, label_of(&labels, (*row)->function)));
        table_put_text(table, function_name(model, (*row)->function));
        table_put_text(table, function_name(model, site->function));
        put_site(table, site);
        put_work(table, model, &(*row)->amounts);
        table_put_number(table, (*row)->amounts.bytes);
    }
    free(sorted.items);
    note_hidden(table, listing);
}

static int compare_idle(const void *left, const void *right)
{
    const struct function_profile *a = *(const struct function_profile *const *)left;
    const struct function_profile *b = *(const struct function_profile *const *)right;
    int order = COMPARE(b->charged_idle.sum, a->charged_idle.sum);
    return order ? order : COMPARE(a, b);
}

static void fill_idle(struct table *table, const void *context)
{
    const struct listing *listing = context;
    const struct model *model = listing->model;
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY(const struct function_profile *) sorted = {0};
    ARRAY_EACH (profile, model->profiles)
        if (profile->charged_idle.sum > 0) {
            *ARRAY_ADD(sorted) = profile;
            labels_show(&labels, profile - model->profiles.items);
        }
    ARRAY_SORT(sorted, compare_idle);
    ARRAY_EACH (profile, sorted) {
        uint32_t function = *profile - model->profiles.items;
        add_row(table, listing, xstrdup(label_of(&labels, function)));
        table_put_text(table, function_name(model, function));
        table_put_text(table, label_of(&labels, function));
        put_time(table, model, &(*profile)->charged_idle, DEVICE_IDLE_NAME);
    }
    free(sorted.items);
    note_hidden(table, listing);
}

static void fill_devices(struct table *table, const void *context)
{
    const struct listing *listing = context;
    ARRAY_EACH (device, listing->model->devices.devices) {
        if (!device->user)
            continue;
        add_row(table, listing,
                formatted("rank %u on %s: GPU %u%s%s", device->user - 1, device->host,
                          device->number, *device->name ? ", " : "", device->name));
        table_put_number(table, device->user - 1);
        table_put_number(table, device->number);
        table_put_text(table, device->host);
        table_put_text(table, *device->id ? device->id : NULL);
        table_put_text(table, *device->name ? device->name : NULL);
        table_put_number(table, percent_of(device->busy_seconds, device->watched_seconds));
        table_put_number(table, device->busy_seconds);
        table_put_number(table, device->peak_bytes);
    }
    note_hidden(table, listing);
}

static void fill_totals(struct table *table, const void *context)
{
    static const char *const spreads[] = {DEVICE_BUSY_NAME, DEVICE_IDLE_NAME, DEVICE_MEMORY_NAME};
    const struct model *model = ((const struct listing *)context)->model;
    const struct device_amounts *memsets = &model->devices.directions[WORK_MEMSET];
    table_add_row(table, NULL);
    TABLE_EACH (name, spreads) {
        struct spread total = measures_total(&model->overview.measures, *name);
        table_put_spread(table, &total, &model->overview.ranks);
    }
    table_put_number(table, total_of(model, LOST_DEVICE_RECORDS_NAME));
    table_put_number(table, memsets->calls);
    table_put_number(table, memsets->bytes);
    table_put_spread(table, &memsets->time, &model->overview.ranks);
}

static void add_kernel_columns(struct table *table)
{
    add_name_column(table);
    add_work_columns(table);
}

static void add_copy_columns(struct table *table)
{
    TABLE_COLUMN(table, .key = "direction", .is_identity = true);
    add_work_columns(table);
    TABLE_COLUMN(table, "bytes", "Bytes", COLUMN_BYTES, .is_summed = true);
    TABLE_COLUMN(table, .heading = "GB/s", .kind = COLUMN_RATIO, .is_statistic = true,
                 .decimals = 1);
    TABLE_COLUMN(table, "pageable_time", "Time\nPageable", COLUMN_SECONDS, .is_summed = true);
}

static void add_launch_columns(struct table *table)
{
    add_name_column(table);
    TABLE_COLUMN(table, .key = "caller", .is_identity = true);
    add_site_columns(table);
    add_work_columns(table);
    TABLE_COLUMN(table, .key = "bytes", .kind = COLUMN_BYTES, .is_summed = true);
}

static void add_idle_columns(struct table *table)
{
    add_name_column(table);
    TABLE_COLUMN(table, .key = "label", .is_identity = true);
    add_time_columns(table, true);
}

static void add_device_columns(struct table *table)
{
    TABLE_COLUMN(table, .key = "rank", .kind = COLUMN_INTEGER, .is_identity = true);
    TABLE_COLUMN(table, .key = "number", .kind = COLUMN_INTEGER, .is_identity = true);
    TABLE_COLUMN(table, .key = "host");
    TABLE_COLUMN(table, .key = "id");
    TABLE_COLUMN(table, .key = "name");
    TABLE_COLUMN(table, "busy_percent", "Busy%", .kind = COLUMN_PERCENT);
    TABLE_COLUMN(table, "busy", "Busy", .kind = COLUMN_SECONDS);
    TABLE_COLUMN(table, "peak_memory_bytes", "Peak\nBytes", COLUMN_BYTES, .is_statistic = true);
}

static void add_total_columns(struct table *table)
{
    table->is_record = table->is_for_programs = true;
    TABLE_COLUMN(table, .key = "busy", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS);
    TABLE_COLUMN(table, .key = "idle", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS);
    TABLE_COLUMN(table, .key = "peak_memory_bytes", .kind = COLUMN_SPREAD, .unit = UNIT_BYTES);
    TABLE_COLUMN(table, .key = "lost_records", .kind = COLUMN_COUNT);
    TABLE_COLUMN(table, .key = "calls", .kind = COLUMN_COUNT, .group = "memsets");
    TABLE_COLUMN(table, .key = "bytes", .kind = COLUMN_BYTES, .group = "memsets");
    TABLE_COLUMN(table, .key = "time", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS,
                 .group = "memsets");
}

static const struct part {
    const char *key;
    const char *title;
    const char *caption;
    const char *label_heading;
    void (*add_columns)(struct table *table);
    void (*fill)(struct table *table, const void *listing);
    bool is_mean; /* over ranks */
    bool is_summary;
} parts[] = {
    {"gpu.kernels", "GPU Kernels", "Time on the device, in seconds", "Kernel", add_kernel_columns,
     fill_kernels, true, true},
    {"gpu.copies", "GPU Copies", "Time on the device, in seconds", "Direction", add_copy_columns,
     fill_copies, true, true},
    {"gpu.sites", "GPU Work by the Line That Launched It", "Time on the device, in seconds", "Work",
     add_launch_columns, fill_sites, true, false},
    {"gpu.idle_in", "The Host While the GPU Is Idle",
     "The main thread's time while no device of its rank has work, in seconds", "Function",
     add_idle_columns, fill_idle, true, true},
    {"gpu.devices", "GPUs", "Over the whole run, with overlapping work counted once", "Device",
     add_device_columns, fill_devices, false, false},
    {"gpu", NULL, NULL, NULL, add_total_columns, fill_totals, false, false},
};

static struct table *add_part(table_list *tables, const struct part *part, const char *key,
                              struct listing listing)
{
    size_t ranks = listing.model->overview.ranks.count;
    struct table *table = table_new(tables, key, part->title, ranks);
    if (part->title) {
        table->caption =
            concat(part->caption, part->is_mean && ranks > 1 ? "; mean over ranks" : "", NULL);
        table->label_heading = xstrdup(part->label_heading);
    }
    table->is_left_out_if_empty = part != parts;
    part->add_columns(table);
    if (model_has_devices(listing.model))
        table_defer(table, part->fill, &listing, sizeof listing);
    return table;
}

void add_device_summaries(const struct analysis *analysis, table_list *tables)
{
    TABLE_EACH (part, parts)
        if (part->is_summary && model_has_devices(analysis->model))
            add_part(tables, part, NULL, (struct listing){analysis->model, SUMMARY_ROWS});
}

void analyse_gpu(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    struct listing listing = {model, analysis->settings->shows_all_rows ? SIZE_MAX : USUAL_ROWS};
    TABLE_EACH (part, parts) {
        struct table *table = add_part(tables, part, part->key, listing);
        table->is_listed = true;
        if (model_has_devices(model))
            continue;
        table->is_for_programs = part != parts;
        table->absence =
            xstrdup(model->overview.watches_devices
                        ? "no work on a GPU was measured in this run"
                        : "this run did not watch its GPUs; for that, run prun -g gpu");
    }
}
