/* The timeline as OTF2, for Vampir and ViTE: a location for each track, with samples as enter and
 * leave events too, since ViTE cannot name OTF2's own. Peers are ranks of MPI_COMM_WORLD, so
 * every communicator is defined to have all its ranks. */
#include "reports/export/exports.h"

#if !HAVE_OTF2

struct error *write_otf2(const struct report *report)
{
    (void)report;
    return error_new("this prun was built without the OTF2 library; install it (Debian: "
                     "libopen-trace-format2-dev) and build again, or use --format chrome");
}

#else

#include <otf2/otf2.h>

#include "base/text.h"
#include "reports/model/hosts.h"
#include "reports/timeline/timeline.h"

#define ARCHIVE_NAME "traces"

enum { EVENT_CHUNK = 256 * 1024, WORLD = 0, METRICS = 0, FIXED_METRICS = 2 };

struct location {
    char *title;
    uint32_t rank_index;
    OTF2_EvtWriter *events;
    uint64_t event_count;
    OTF2_LocationType type;
};

struct used_region {
    struct timeline_frame frame;
    bool is_sampled;
};

struct writer {
    struct timeline_sink sink;
    const struct model *model;
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions;
    /* The ranks' first tracks come first: ViTE takes a message's peer for a location. */
    ARRAY(struct location) locations;
    size_t ranks_begun;
    ARRAY(struct used_region) regions;
    struct map region_numbers;
    struct map communicator_numbers; /* of those other than WORLD, from 1 */
    size_t usage_location;           /* 1 + the rank's; or 0 */
    int64_t end_ns;
    uint32_t string_count;
    struct error *error;
};

static OTF2_ErrorCode note_error(void *context, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct writer *writer = context;
    if (!writer->error && code > OTF2_SUCCESS)
        writer->error =
            error_new("cannot write the OTF2 archive: %s", OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_last)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_last;
    return OTF2_FLUSH;
}

static size_t open_location(struct writer *writer, char *title, OTF2_LocationType type)
{
    size_t rank_index = writer->ranks_begun - 1, number = rank_index;
    if (writer->locations.items[number].title) {
        number = writer->locations.count;
        ARRAY_ADD(writer->locations);
    }
    writer->locations.items[number] = (struct location){
        title, rank_index, OTF2_Archive_GetEvtWriter(writer->archive, number), 0, type};
    return number;
}

static void close_location(struct writer *writer, struct location *location)
{
    OTF2_EvtWriter_GetNumberOfEvents(location->events, &location->event_count);
    OTF2_Archive_CloseEvtWriter(writer->archive, location->events);
}

static void close_usage(struct writer *writer)
{
    if (writer->usage_location)
        close_location(writer, &writer->locations.items[writer->usage_location - 1]);
    writer->usage_location = 0;
}

static void begin_rank(struct timeline_sink *sink, unsigned rank)
{
    (void)rank;
    struct writer *writer = (struct writer *)sink;
    close_usage(writer);
    writer->ranks_begun++;
}

static void begin_track(struct timeline_sink *sink, struct track *track)
{
    track->own = open_location((struct writer *)sink, track_title(track),
                               track->type == TRACK_STREAM ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
                                                           : OTF2_LOCATION_TYPE_CPU_THREAD);
}

static void end_track(struct timeline_sink *sink, struct track *track)
{
    struct writer *writer = (struct writer *)sink;
    writer->end_ns = MAX(writer->end_ns, track->time_ns);
    close_location(writer, &writer->locations.items[track->own]);
}

static void step(struct timeline_sink *sink, const struct track *track, struct timeline_frame frame,
                 bool begins)
{
    struct writer *writer = (struct writer *)sink;
    uint32_t *number = map_at(&writer->region_numbers, frame.function, track->has_samples);
    if (!*number) {
        *ARRAY_ADD(writer->regions) = (struct used_region){frame, track->has_samples};
        *number = writer->regions.count;
    }
    (begins ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(
        writer->locations.items[track->own].events, NULL, track->time_ns, *number - 1);
}

static OTF2_CommRef communicator_of(struct writer *writer, const struct timeline_message *sent)
{
    if (!sent->communicator || sent->communicator == WORLD_COMMUNICATOR)
        return WORLD;
    uint32_t *number = map_at(&writer->communicator_numbers, 0, sent->communicator);
    if (!*number)
        *number = writer->communicator_numbers.count;
    return *number;
}

static void message(struct timeline_sink *sink, const struct track *track,
                    const struct timeline_message *sent)
{
    struct writer *writer = (struct writer *)sink;
    const rank_list *ranks = &writer->model->overview.ranks;
    size_t peer = rank_list_find(ranks, sent->peer);
    if (peer < ranks->count)
        (sent->is_sent ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            writer->locations.items[track->own].events, NULL, track->time_ns, peer,
            communicator_of(writer, sent), sent->tag, sent->bytes);
}

static void usage(struct timeline_sink *sink, unsigned rank, const struct timeline_usage *values)
{
    (void)rank;
    struct writer *writer = (struct writer *)sink;
    const struct overview *overview = &writer->model->overview;
    if (!writer->usage_location)
        writer->usage_location =
            1 + open_location(writer, xstrdup("CPU, memory and events"), OTF2_LOCATION_TYPE_METRIC);
    OTF2_Type types[FIXED_METRICS + MAX_COUNTERS];
    OTF2_MetricValue numbers[FIXED_METRICS + MAX_COUNTERS] = {
        {.floating_point = values->busy_cores}, {.floating_point = values->resident_bytes}};
    memset(types, OTF2_TYPE_DOUBLE, sizeof types);
    uint8_t count = FIXED_METRICS;
    ARRAY_EACH (event, overview->events)
        if (event->counting_ranks)
            numbers[count++].floating_point = values->event_rates[event - overview->events.items];
    OTF2_EvtWriter_Metric(writer->locations.items[writer->usage_location - 1].events, NULL,
                          values->time_ns, METRICS, count, types, numbers);
    writer->end_ns = MAX(writer->end_ns, values->time_ns);
}

static OTF2_StringRef string(struct writer *writer, const char *text)
{
    AUTO_FREE char *printable = text_printable(text);
    OTF2_GlobalDefWriter_WriteString(writer->definitions, writer->string_count, printable);
    return writer->string_count++;
}

static void define_places(struct writer *writer)
{
    const struct overview *overview = &writer->model->overview;
    OTF2_GlobalDefWriter *to = writer->definitions;
    OTF2_StringRef machine = string(writer, "machine"), node = string(writer, "node");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(to, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    ARRAY_EACH (host, overview->hosts.words)
        OTF2_GlobalDefWriter_WriteSystemTreeNode(to, 1 + (host - overview->hosts.words.items),
                                                 string(writer, *host), node, 0);
    ARRAY_EACH (rank, overview->ranks) {
        AUTO_FREE char *name = formatted("MPI Rank %u", *rank);
        json_int_t host = json_integer_value(
            json_object_get(overview->hosts.numbers, host_of_rank(writer->model, *rank)));
        OTF2_GlobalDefWriter_WriteLocationGroup(
            to, rank - overview->ranks.items, string(writer, name),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, 1 + host, OTF2_UNDEFINED_LOCATION_GROUP);
    }
    ARRAY_EACH (location, writer->locations)
        OTF2_GlobalDefWriter_WriteLocation(to, location - writer->locations.items,
                                           string(writer, location->title), location->type,
                                           location->event_count, location->rank_index);
    size_t count = writer->ranks_begun;
    AUTO_FREE uint64_t *members = xcalloc(count + 1, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = i;
    OTF2_StringRef world = string(writer, "MPI_COMM_WORLD");
    OTF2_GlobalDefWriter_WriteGroup(to, 0, world, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, count, members);
    OTF2_GlobalDefWriter_WriteGroup(to, 1, world, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, count, members);
    OTF2_GlobalDefWriter_WriteComm(to, WORLD, world, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    for (OTF2_CommRef number = 1; number <= writer->communicator_numbers.count; number++) {
        AUTO_FREE char *name = formatted("communicator %u", number);
        OTF2_GlobalDefWriter_WriteComm(to, number, string(writer, name), 1, WORLD,
                                       OTF2_COMM_FLAG_NONE);
    }
}

static void define_regions(struct writer *writer)
{
    OTF2_StringRef empty = string(writer, "");
    ARRAY_EACH (used, writer->regions) {
        const struct function *function = model_function(writer->model, used->frame.function);

        OTF2_StringRef name = string(writer, timeline_frame_name(writer->model, used->frame));
        OTF2_GlobalDefWriter_WriteRegion(writer->definitions, used - writer->regions.items, name,
                                         name, empty, OTF2_REGION_ROLE_FUNCTION,
                                         used->is_sampled            ? OTF2_PARADIGM_SAMPLING
                                         : function_is_mpi(function) ? OTF2_PARADIGM_MPI
                                                                     : OTF2_PARADIGM_USER,
                                         OTF2_REGION_FLAG_NONE,
                                         function->file ? string(writer, function->file) : empty,
                                         function->line, function->line);
    }
}

static void define_metric(struct writer *writer, OTF2_MetricMemberRef number, const char *name,
                          const char *unit)
{
    OTF2_StringRef title = string(writer, name);
    OTF2_GlobalDefWriter_WriteMetricMember(
        writer->definitions, number, title, title, OTF2_METRIC_TYPE_OTHER,
        OTF2_METRIC_ABSOLUTE_LAST, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, string(writer, unit));
}

static void define_metrics(struct writer *writer)
{
    OTF2_MetricMemberRef members[FIXED_METRICS + MAX_COUNTERS] = {0, 1};
    uint8_t count = FIXED_METRICS;
    define_metric(writer, 0, "CPU use", "cores");
    define_metric(writer, 1, "Resident memory", "bytes");
    ARRAY_EACH (event, writer->model->overview.events)
        if (event->counting_ranks) {
            define_metric(writer, members[count] = count, event->name, "1/s");
            count++;
        }
    OTF2_GlobalDefWriter_WriteMetricClass(writer->definitions, METRICS, count, members,
                                          OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_ABSTRACT);
}

static void write_archive(struct writer *writer, struct model *model)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    OTF2_Archive *archive = writer->archive;
    const struct alignment *alignment = writer->sink.alignment;
    AUTO_FREE char *accuracy = timeline_aligned_accuracy(&model->overview, alignment);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    if (OTF2_Archive_SetSerialCollectiveCallbacks(archive) != OTF2_SUCCESS)
        return;
    OTF2_Archive_SetCreator(archive, "prun " PRUN_VERSION);
    OTF2_Archive_SetDescription(archive, accuracy);
    OTF2_Archive_OpenEvtFiles(archive);
    while (writer->locations.count < model->overview.ranks.count)
        ARRAY_ADD(writer->locations);
    timeline_replay(model, &writer->sink, SIZE_MAX);
    close_usage(writer);
    OTF2_Archive_CloseEvtFiles(archive);
    /* Readers complain of a location that has no file of definitions. */
    OTF2_Archive_OpenDefFiles(archive);
    for (size_t i = 0; i < writer->locations.count; i++)
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, i));
    OTF2_Archive_CloseDefFiles(archive);
    writer->definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(
        writer->definitions, NS_PER_SECOND, 0, writer->end_ns + 1,
        alignment->largest_offset_ns ? (uint64_t)alignment->origin_ns
                                     : (uint64_t)(MIN(MAX(model->overview.start, 0), 1e10) * 1e9));
    define_places(writer);
    define_regions(writer);
    define_metrics(writer);
}

struct error *write_otf2(const struct report *report)
{
    const char *folder = report->settings->output_path;
    AUTO_FREE char *inner = concat(folder, "/" ARCHIVE_NAME, NULL);
    if (access(inner, F_OK) == 0)
        return error_new("%s holds an OTF2 archive already; remove it, or name another folder",
                         folder);
    struct alignment alignment = alignment_find(report->model, report->model->overview.ranks.count);
    struct writer writer = {.sink = {.alignment = &alignment,
                                     .begin_rank = begin_rank,
                                     .begin_track = begin_track,
                                     .step = step,
                                     .message = message,
                                     .usage = usage,
                                     .end_track = end_track},
                            .model = report->model};
    OTF2_Error_RegisterCallback(note_error, &writer);
    /* The list of ranks is one record, which must fit a chunk. */
    uint64_t definition_chunk =
        MIN(EVENT_CHUNK + 16 * report->model->overview.ranks.count, OTF2_CHUNK_SIZE_MAX);
    writer.archive =
        OTF2_Archive_Open(folder, ARCHIVE_NAME, OTF2_FILEMODE_WRITE, EVENT_CHUNK, definition_chunk,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (writer.archive)
        write_archive(&writer, report->model);
    OTF2_Archive_Close(writer.archive);
    OTF2_Error_RegisterCallback(NULL, NULL);
    ARRAY_EACH (location, writer.locations)
        free(location->title);
    free(writer.locations.items);
    free(writer.regions.items);
    map_free(&writer.region_numbers);
    map_free(&writer.communicator_numbers);
    alignment_free(&alignment);
    return writer.error;
}

#endif
