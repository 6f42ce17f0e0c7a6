#include "reports/timeline/flows.h"

/* Bounds the memory where every message has a tag of its own. */
enum { MOST_CHANNELS = 1 << 20 };

static uint32_t number_of(struct map *map, uint32_t first, uint64_t second, bool may_add)
{
    uint32_t *number = may_add ? map_at(map, first, second) : NULL;
    if (number && !*number)
        *number = map->count;
    return number ? *number : map_get(map, first, second);
}

/* NULL for one that there is no room for. */
static struct channel *channel_of(struct flows *flows, unsigned rank,
                                  const struct timeline_message *message, bool may_add)
{
    uint64_t from = message->is_sent ? rank : message->peer;
    uint64_t to = message->is_sent ? message->peer : rank;
    uint32_t pair = number_of(&flows->ends, 0, from << 32 | to, may_add);
    uint32_t envelope =
        pair ? number_of(&flows->ends, pair, (uint64_t)message->communicator << 32 | message->tag,
                         may_add)
             : 0;
    uint32_t number = number_of(&flows->channel_numbers, envelope, message->bytes, may_add);
    if (number > flows->channels.count)
        ARRAY_ADD(flows->channels);
    return number ? &flows->channels.items[number - 1] : NULL;
}

struct counter {
    struct timeline_sink sink;
    struct flows *flows;
};

static void count_message(struct timeline_sink *sink, const struct track *track,
                          const struct timeline_message *message)
{
    struct flows *flows = ((struct counter *)sink)->flows;
    struct channel *channel =
        message->has_communicator
            ? channel_of(flows, track->rank, message, flows->channels.count < MOST_CHANNELS)
            : NULL;
    if (channel)
        channel->counts[message->is_sent]++;
}

struct flows flows_find(struct model *model, const struct alignment *alignment)
{
    const struct overview *overview = &model->overview;
    struct flows flows = {0};
    struct counter counter = {
        {.skips_samples = true, .is_quiet = true, .alignment = alignment, .message = count_message},
        &flows};
    timeline_replay(model, &counter.sink, SIZE_MAX);
    /* A pause leaves messages out in the middle. */
    bool may_be_cut = (overview->timeline.is_thinned || !overview_is_complete(overview)) &&
                      overview->paused.sum == 0;
    uint64_t next_flow = 1;
    ARRAY_EACH (channel, flows.channels) {
        bool is_paired = may_be_cut || channel->counts[0] == channel->counts[1];
        channel->pairs = is_paired ? MIN(channel->counts[0], channel->counts[1]) : 0;
        channel->counts[0] = channel->counts[1] = 0;
        channel->first_flow = next_flow;
        next_flow += channel->pairs;
    }
    return flows;
}

uint64_t flows_number(struct flows *flows, unsigned rank, const struct timeline_message *message)
{
    struct channel *channel = channel_of(flows, rank, message, false);
    if (!channel || channel->counts[message->is_sent] >= channel->pairs)
        return 0;
    return channel->first_flow + channel->counts[message->is_sent]++;
}

void flows_free(struct flows *flows)
{
    map_free(&flows->ends);
    map_free(&flows->channel_numbers);
    free(flows->channels.items);
}
