/* The timeline as Chrome's trace JSON, for Perfetto: a process for each rank, a thread for each
 * track. It is streamed, since it can be larger than memory. */
#include <inttypes.h>

#include "base/text.h"
#include "reports/export/exports.h"
#include "reports/model/hosts.h"
#include "reports/timeline/flows.h"

struct writer {
    struct timeline_sink sink;
    FILE *out;
    const struct model *model;
    word_list names; /* as JSON, by function; NULL until needed */
    const char *separator;
    uint64_t span_count;
    uint64_t launch_count;
    struct flows flows;
};

static char *quoted(const char *text)
{
    json_auto_t *string = text_to_json(text);
    return json_dumps(string, JSON_ENCODE_ANY);
}

static void open_event(struct writer *writer, char phase, unsigned rank, uint32_t track,
                       int64_t time_ns)
{
    fprintf(writer->out, "%s{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRId64 ".%03d",
            writer->separator, phase, rank, track, time_ns / 1000, (int)(time_ns % 1000));
    writer->separator = ",\n";
}

static void put_name(struct writer *writer, struct timeline_frame frame, const char *category)
{
    const struct model *model = writer->model;
    while (writer->names.count <= frame.function)
        *ARRAY_ADD(writer->names) = NULL;
    char **name = &writer->names.items[frame.function];
    if (!*name)
        *name = quoted(timeline_frame_name(model, frame));
    fprintf(writer->out, ",\"cat\":\"%s\",\"name\":%s", category, *name);
}

static void put_title(struct writer *writer, unsigned rank, uint32_t track, const char *kind,
                      char *title)
{
    AUTO_FREE char *text = quoted(title);
    free(title);
    open_event(writer, 'M', rank, track, 0);
    fprintf(writer->out, ",\"name\":\"%s\",\"args\":{\"name\":%s}}", kind, text);
}

static void begin_rank(struct timeline_sink *sink, unsigned rank)
{
    struct writer *writer = (struct writer *)sink;
    put_title(writer, rank, 0, "process_name",
              formatted("rank %u on %s", rank, host_of_rank(writer->model, rank)));
}

static void begin_track(struct timeline_sink *sink, struct track *track)
{
    put_title((struct writer *)sink, track->rank, track->number, "thread_name", track_title(track));
}

static void put_events(struct writer *writer, const double *values, const char *suffix)
{
    const char *separator = "";
    const struct overview *overview = &writer->model->overview;
    fputs(",\"args\":{", writer->out);
    ARRAY_EACH (event, overview->events) {
        AUTO_FREE char *key = concat(event->name, suffix, NULL);
        AUTO_FREE char *name = quoted(key);
        if (event->counting_ranks)
            fprintf(writer->out, "%s%s:%.0f", separator, name,
                    values[event - overview->events.items]);
        separator = event->counting_ranks ? "," : separator;
    }
    fputc('}', writer->out);
}

static void step(struct timeline_sink *sink, const struct track *track, struct timeline_frame frame,
                 bool begins)
{
    struct writer *writer = (struct writer *)sink;
    open_event(writer, begins ? 'B' : 'E', track->rank, track->number, track->time_ns);
    put_name(writer, frame,
             track->type == TRACK_STREAM ? "gpu"
             : track->has_samples        ? "sample"
             : frame.region              ? "region"
                                         : "call");
    if (frame.region && track->has_counts)
        put_events(writer, track->events, begins ? " at begin" : " at end");
    else if (!frame.region && !begins && track->collective.number)
        fprintf(writer->out, ",\"args\":{\"communicator\":%u,\"collective\":%" PRIu64 "}",
                track->collective.communicator, track->collective.number);
    fputc('}', writer->out);
}

static void span(struct timeline_sink *sink, const struct track *track, struct timeline_frame frame)
{
    struct writer *writer = (struct writer *)sink;
    writer->span_count++;
    for (int ends = 0; ends < 2; ends++) {
        open_event(writer, ends ? 'e' : 'b', track->rank, track->number,
                   ends ? track->time_ns : frame.begin_ns);
        put_name(writer, frame, "range");
        fprintf(writer->out, ",\"id\":%" PRIu64 "}", writer->span_count);
    }
}

/* "bp" binds the arrow's head to the slice around it, and not to the next. */
static void close_flow_event(struct writer *writer, const char *name, uint64_t id, bool is_head)
{
    fprintf(writer->out, ",\"cat\":\"flow\",\"name\":\"%s\",\"id\":%" PRIu64 "%s}", name, id,
            is_head ? ",\"bp\":\"e\"" : "");
}

static void put_arrow_end(struct writer *writer, const struct track *track,
                          const struct timeline_message *sent)
{
    uint64_t flow = flows_number(&writer->flows, track->rank, sent);
    if (!flow)
        return;
    open_event(writer, sent->is_sent ? 's' : 'f', track->rank, track->number, track->time_ns);
    close_flow_event(writer, "message", flow, !sent->is_sent);
}

static void message(struct timeline_sink *sink, const struct track *track,
                    const struct timeline_message *sent)
{
    struct writer *writer = (struct writer *)sink;
    open_event(writer, 'i', track->rank, track->number, track->time_ns);
    fprintf(writer->out,
            ",\"s\":\"t\",\"cat\":\"message\",\"name\":\"%s\",\"args\":{\"peer\":%u,\"tag\":%u,"
            "\"bytes\":%" PRIu64,
            sent->is_sent ? "send" : "receive", sent->peer, sent->tag, sent->bytes);
    if (sent->communicator)
        fprintf(writer->out, ",\"communicator\":%u", sent->communicator);
    fputs("}}", writer->out);
    put_arrow_end(writer, track, sent);
}

/* An arrow needs a slice at each end. Its ids lie far above those of messages. */
static void launch(struct timeline_sink *sink, const struct track *stream,
                   const struct timeline_launch *launched)
{
    struct writer *writer = (struct writer *)sink;
    uint64_t id = (UINT64_C(1) << 40) + writer->launch_count++;
    open_event(writer, 'X', stream->rank, launched->launcher->number, launched->time_ns);
    put_name(writer, launched->work, "launch");
    fprintf(writer->out, ",\"dur\":0.001,\"args\":{\"bytes\":%" PRIu64 "}}", launched->bytes);
    open_event(writer, 's', stream->rank, launched->launcher->number, launched->time_ns);
    close_flow_event(writer, "launch", id, false);
    open_event(writer, 'f', stream->rank, stream->number, launched->work.begin_ns);
    close_flow_event(writer, "launch", id, true);
}

static void usage(struct timeline_sink *sink, unsigned rank, const struct timeline_usage *values)
{
    struct writer *writer = (struct writer *)sink;
    open_event(writer, 'C', rank, 0, values->time_ns);
    fprintf(writer->out, ",\"name\":\"CPU use\",\"args\":{\"cores\":%.3f}}", values->busy_cores);
    open_event(writer, 'C', rank, 0, values->time_ns);
    fprintf(writer->out, ",\"name\":\"Resident memory\",\"args\":{\"bytes\":%.0f}}",
            values->resident_bytes);
    if (!writer->model->overview.events.count)
        return;
    open_event(writer, 'C', rank, 0, values->time_ns);
    fputs(",\"name\":\"Events a second\"", writer->out);
    put_events(writer, values->event_rates, "");
    fputc('}', writer->out);
}

struct error *write_chrome(const struct report *report)
{
    const struct overview *overview = &report->model->overview;
    struct alignment alignment = alignment_find(report->model, overview->ranks.count);
    struct writer writer = {.sink = {.alignment = &alignment,
                                     .begin_rank = begin_rank,
                                     .begin_track = begin_track,
                                     .step = step,
                                     .span = span,
                                     .message = message,
                                     .launch = launch,
                                     .usage = usage},
                            .out = report->out,
                            .model = report->model,
                            .separator = "\n",
                            .flows = flows_find(report->model, &alignment)};
    AUTO_FREE char *accuracy = timeline_aligned_accuracy(overview, &alignment);
    fprintf(report->out, "{\"otherData\":{\"start\":%.6f,\"clock\":\"%s\"},\"traceEvents\":[",
            alignment.largest_offset_ns ? (double)alignment.origin_ns / 1e9 : overview->start,
            accuracy);
    timeline_replay(report->model, &writer.sink, SIZE_MAX);
    fputs("\n]}\n", report->out);
    word_list_free(&writer.names);
    flows_free(&writer.flows);
    alignment_free(&alignment);
    return NULL;
}
