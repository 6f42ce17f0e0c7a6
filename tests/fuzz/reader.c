/* For libFuzzer: any bytes as each kind of file in an experiment, through the model and into every
 * format. The first byte picks the kind and its version, and the second the format. Most are sealed
 * here, since zlib's checksum would keep the fuzzer from the payload. */
#include "format/folder.h"
#include "format/trace_records.h"
#include "reports/cli/output.h"
#include "reports/merge/load.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* seeds.py makes these copies of a traced experiment, in the current folder. */
#define WITH_ANY_PROFILE "any-profile"
#define WITH_ANY_TIMELINE "any-timeline"

static struct groups groups;
static FILE *nowhere;
static unsigned version, output_choice;

struct output {
    const struct format *format;
    const struct view *view;
};

/* One for each input: all of them would take most of the fuzzer's time. */
static struct output chosen_output(unsigned needed)
{
    struct output outputs[256];
    size_t count = 0;
    for (const struct format *format = output_formats; format->name; format++)
        for (const struct view *view = views; view->name; view++)
            if (((format->heeds & HEEDS_VIEW) || view == views) &&
                ((format->needs | view->needs) & (needed | NEEDS_FOLDER)) == needed)
                outputs[count++] = (struct output){format, view};
    if (!count)
        abort();
    return outputs[output_choice % count];
}

static void report(const char *folder, unsigned needed)
{
    struct output output = chosen_output(needed);
    unsigned needs = output.format->needs | output.view->needs;
    struct report_settings settings = {
        .names_views = true, .views = {&output.view, 1, 1}, .clock = CLOCK_NOT_CHOSEN};
    struct name_library names = name_library_of(folder);
    struct model model =
        model_new(&names, &groups, &(struct selection){.by_line = needs & NEEDS_LINES});
    model.keeps_rank_values = needs & NEEDS_RANK_VALUES;
    AUTO_FREE struct error *error = model_load(&model);
    if (!error)
        free(output.format->write(&(struct report){nowhere, &model, &model, &model, &settings}));
    name_library_close(&names);
    model_free(&model);
}

static struct bytes seal(const char *magic, const struct bytes *payload)
{
    struct bytes file = bytes_seal(magic, payload);
    file.data[MAGIC_SIZE] = version;
    return file;
}

static void read_as_sealed(const struct bytes *file)
{
    struct profile profile = {0};
    if (!error_discard(profile_decode(file, &profile)) &&
        !error_discard(profile_decode_epochs(file, &profile)))
        profile_keep_epochs(&profile, profile.epochs.first_edge_ns + 1, UINT64_MAX);
    profile_free(&profile);
}

/* The input is the epochs' payload as a string, and then the profile's. */
static void read_as_profile(const struct bytes *input)
{
    struct reader rest = reader_of(input), when = read_block(&rest);
    if (rest.failed)
        return;
    AUTO_BYTES struct bytes file =
        seal(RANK_MAGIC, &(struct bytes){(unsigned char *)rest.at, rest.end - rest.at, 0});
    AUTO_BYTES struct bytes epochs =
        seal(EPOCHS_MAGIC, &(struct bytes){(unsigned char *)when.at, when.end - when.at, 0});
    bytes_put_block(&file, &epochs);
    read_as_sealed(&file);
    AUTO_FREE char *path = folder_rank_path(WITH_ANY_PROFILE, 0);
    file_publish(path, &file, PUBLISH_REPLACE);
    report(WITH_ANY_PROFILE, 0);
}

static void read_as_timeline(const struct bytes *payload)
{
    AUTO_FREE char *path = folder_trace_path(WITH_ANY_TIMELINE, 0);
    AUTO_BYTES struct bytes block = seal(TRACE_MAGIC, payload);
    AUTO_BYTES struct bytes file = {0};
    bytes_put_block(&file, &block);
    file_publish(path, &file, PUBLISH_REPLACE);
    report(WITH_ANY_TIMELINE, NEEDS_TIMELINE);
}

static void read_as_names(const struct bytes *payload)
{
    struct profile_module module = {"/nowhere", "00", 0};
    AUTO_FREE char *path = folder_names_path(WITH_ANY_PROFILE, module.id);
    AUTO_BYTES struct bytes file = seal("PRUNNAME", payload);
    file_publish(path, &file, PUBLISH_REPLACE);
    AUTO_FREE char *loops_path = concat(path, ".loops", NULL);
    AUTO_BYTES struct bytes loops = seal("PRUNLOOP", payload);
    file_publish(loops_path, &loops, PUBLISH_REPLACE);
    struct name_library names = name_library_of(WITH_ANY_PROFILE);
    struct name_store *store = name_library_store(&names, &module, true, true);
    name_store_find(store, 0);
    function_loops_at(name_store_loops(store, 0), 0);
    name_library_close(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const readers[])(const struct bytes *) = {read_as_sealed, read_as_profile,
                                                            read_as_timeline, read_as_names};
    if (!nowhere) {
        groups_load(&groups, NULL);
        nowhere = fopen("/dev/null", "we");
    }
    if (size < 2)
        return 0;
    version = 1 + *data / COUNT_OF(readers) % FORMAT_VERSION;
    output_choice = data[1];
    readers[*data % COUNT_OF(readers)](&(struct bytes){(unsigned char *)data + 2, size - 2, 0});
    return 0;
}
