/* For libFuzzer: any bytes as a rank's file, as its payload and as a cache of names, through the
 * model and into every format. zlib's checksum would otherwise keep it from the payload. */
#include "format/folder.h"
#include "reports/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Relative to the current folder, which `make fuzz` makes a scratch one. */
#define FOLDER "experiment"

static void report(const struct profile *profile, const struct groups *groups, FILE *nowhere)
{
    struct model model = model_new(FOLDER, groups, true);
    unsigned ranks[] = {0, 5};
    TABLE_EACH (rank, ranks)
        model_add_rank(&model, *rank, profile);
    overview_find_missing(&model.overview, &(rank_list){ranks, 2, 2});
    for (const struct output *format = output_formats; format->name; format++)
        for (const struct output *view = output_views; view->name; view++)
            if (format == output_formats || view == output_views)
                format->write(nowhere, &model, &(struct report_settings){.view = view});
    model_free(&model);
}

static void read_as_names(const struct bytes *payload)
{
    struct profile_module module = {"/nowhere", "00", 0};
    AUTO_FREE char *path = folder_names_path(FOLDER, module.id);
    AUTO_BYTES struct bytes file = bytes_seal("PRUNNAME", payload);
    file_publish(path, &file, PUBLISH_REPLACE);
    struct name_store store = {.folder = FOLDER, .module = &module};
    name_store_find(&store, 0);
    name_store_close(&store);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct groups groups;
    static FILE *nowhere;
    if (!nowhere) {
        groups_load(&groups, NULL);
        nowhere = fopen("/dev/null", "we");
    }
    const struct bytes input = {(unsigned char *)data, size, 0};
    struct profile profile = {0};
    profile_decode(&input, &profile);
    profile_free(&profile);
    if (!profile_decode_payload(&input, &profile))
        report(&profile, &groups, nowhere);
    profile_free(&profile);
    if (size % 8 == 0)
        read_as_names(&input);
    return 0;
}
