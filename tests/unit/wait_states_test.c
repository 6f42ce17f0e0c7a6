/* The split and the blame of waits, on played timelines. Their times are milliseconds. */
#include <math.h>

#include "reports/analysis/findings/findings.h"
#include "reports/timeline/waits/itinerary.h"
#include "reports/timeline/waits/waits.h"
#include "tests/unit/made_up_timelines.h"
#include "tests/unit/suites.h"

static const double LATENCY = 0.01;

#define ASSERT_MS(seconds, expected, tolerance) \
    ck_assert_double_eq_tol(1e3 * (seconds), expected, tolerance)

static const struct wait_place *place_named(const struct model *model, const char *name)
{
    static const struct wait_place none;
    const struct wait_states *states = wait_states_of(model);
    ARRAY_EACH (place, states->places)
        if (strcmp(model_function(states->names, place->function)->name, name) == 0)
            return place;
    return &none;
}

static void send_buffered(struct played_rank *ranks, unsigned from, unsigned to, unsigned tag)
{
    play_begin(&ranks[from], "MPI_Send", "pass");
    play_message(&ranks[from], TRACE_SEND, to, tag);
    play_end(&ranks[from], ranks[from].now + LATENCY);
}

static void pass(struct played_rank *ranks, unsigned from, unsigned to)
{
    double end = MAX(ranks[from].now, ranks[to].now) + LATENCY;
    send_buffered(ranks, from, to, 0);
    play_begin(&ranks[to], "MPI_Recv", "pass");
    play_message(&ranks[to], TRACE_RECEIVE, from, 0);
    play_end(&ranks[to], end);
}

static void exchange(struct played_rank ranks[2], double transfer)
{
    double end = MAX(ranks[0].now, ranks[1].now) + transfer;
    for (unsigned rank = 0; rank < 2; rank++) {
        play_begin(&ranks[rank], "MPI_Sendrecv", "halo");
        play_message(&ranks[rank], TRACE_SEND, 1 - rank, 0);
        play_message(&ranks[rank], TRACE_RECEIVE, 1 - rank, 0);
        play_end(&ranks[rank], end);
    }
}

static void allreduce(struct played_rank *ranks, unsigned count, unsigned number, double transfer)
{
    double last = 0;
    for (unsigned rank = 0; rank < count; rank++)
        last = MAX(last, ranks[rank].now);
    for (unsigned rank = 0; rank < count; rank++) {
        play_begin(&ranks[rank], "MPI_Allreduce", "norm");
        TRACE_PUT(&ranks[rank].records, TRACE_COLLECTIVE, WORLD_COMMUNICATOR, number, 1, count);
        play_end(&ranks[rank], last + transfer);
    }
}

/* A call of one latency that starts or completes a request. */
static void touch_request(struct played_rank *rank, const char *call, enum trace_record kind)
{
    play_begin(rank, call, "halo");
    TRACE_PUT(&rank->records, kind, 77);
    play_end(rank, rank->now + LATENCY);
}

/* In each step one of two ranks refines first, and the other waits while both smooth. */
static struct played_rank *turns(int steps, double refining, bool take_turns)
{
    struct played_rank *ranks = played_ranks_new(2);
    for (int step = 0; step < steps; step++) {
        for (int rank = 0; rank < 2; rank++) {
            if (step % 2 == (take_turns ? rank : 0))
                play_work(&ranks[rank], "refine", refining);
            play_work(&ranks[rank], "smooth", 2 * refining * (0.99 + 0.02 * drand48()));
        }
        exchange(ranks, refining / 10);
    }
    return ranks;
}

/* From steps far longer than the time between samples, to far shorter. */
static const double refinings[] = {200, 3, 0.2};

START_TEST(a_wait_is_charged_to_the_extra_work_and_not_to_what_ran_meanwhile)
{
    int steps = (int)(6000 / refinings[_i]);
    struct model model = played_model(turns(steps, refinings[_i], true), 2, (struct selection){0});
    const struct wait_place *site = place_named(&model, "MPI_Sendrecv");
    ASSERT_MS(site->split.waiting, 6000, 30);
    ASSERT_MS(site->split.transfer, 1200, 0.1);
    ASSERT_MS(place_named(&model, "refine")->caused, 6000, 400);
    ASSERT_MS(place_named(&model, "smooth")->caused, 0, 400);
    played_model_free(&model);
}
END_TEST

START_TEST(a_window_has_the_calls_that_end_in_it)
{
    struct model model = played_model(turns(10, 100, true), 2, (struct selection){0});
    model.selection.window = (struct time_window){true, 1, 2};
    ck_assert_double_eq(place_named(&model, "MPI_Sendrecv")->calls, 6);
    ASSERT_MS(place_named(&model, "refine")->caused, 300, 15);
    played_model_free(&model);
}
END_TEST

START_TEST(a_chain_of_waits_leads_to_its_first_cause)
{
    enum { RANKS = 12, STEPS = 10 };
    struct played_rank *ranks = played_ranks_new(RANKS);
    for (int step = 1; step <= STEPS; step++) {
        play_work(&ranks[0], "read_input", 50);
        for (unsigned rank = 1; rank < RANKS; rank++)
            pass(ranks, rank - 1, rank);
        allreduce(ranks, RANKS, step, LATENCY);
    }
    struct model model = played_model(ranks, RANKS, (struct selection){0});
    const struct wait_place *cause = place_named(&model, "read_input");
    ASSERT_MS(place_named(&model, "MPI_Recv")->waiting_by_kind[LATE_SENDER], 5500, 10);
    ASSERT_MS(cause->caused, 5500, 200);
    ck_assert_uint_eq(cause->causing_rank, 0);
    played_model_free(&model);
}
END_TEST

START_TEST(a_partner_without_a_core_is_not_blamed_on_its_code)
{
    struct played_rank *ranks = played_ranks_new(2);
    for (int step = 0; step < 100; step++) {
        play_gap(&ranks[step % 2], 10);
        for (int rank = 0; rank < 2; rank++)
            play_work(&ranks[rank], "smooth", 10);
        exchange(ranks, LATENCY);
    }
    struct model model = played_model(ranks, 2, (struct selection){0});
    ASSERT_MS(place_named(&model, OFF_CPU_NAME)->caused, 1000, 100);
    played_model_free(&model);
}
END_TEST

/* The receive is posted after 20 ms, but the data only moves once its rank is back in MPI. */
START_TEST(a_large_send_waits_until_its_receiver_is_back_in_mpi)
{
    struct played_rank *ranks = played_ranks_new(2);
    play_begin(&ranks[0], "MPI_Isend", "halo");
    play_message(&ranks[0], TRACE_SEND, 1, 0);
    TRACE_PUT(&ranks[0].records, TRACE_REQUEST, 5);
    play_end(&ranks[0], 0);
    play_begin(&ranks[0], "MPI_Waitall", "halo");
    TRACE_PUT(&ranks[0].records, TRACE_COMPLETION, 5);
    play_end(&ranks[0], 1030);
    play_work(&ranks[1], "pack", 20 - LATENCY);
    touch_request(&ranks[1], "MPI_Irecv", TRACE_REQUEST);
    play_work(&ranks[1], "interior", 980);
    play_begin(&ranks[1], "MPI_Wait", "halo");
    TRACE_PUT(&ranks[1].records, TRACE_COMPLETION, 77);
    play_message(&ranks[1], TRACE_RECEIVE, 0, 0);
    play_end(&ranks[1], 1030);
    struct model model = played_model(ranks, 2, (struct selection){0});
    ASSERT_MS(place_named(&model, "MPI_Waitall")->waiting_by_kind[LATE_RECEIVER], 1000, 1e-3);
    ASSERT_MS(place_named(&model, "MPI_Waitall")->split.transfer, 30, 1e-3);
    ASSERT_MS(place_named(&model, "MPI_Wait")->split.transfer, 30, 1e-3);
    ASSERT_MS(place_named(&model, "interior")->caused, 980, 8);
    played_model_free(&model);
}
END_TEST

START_TEST(tests_that_fail_are_waiting_until_the_send)
{
    struct played_rank *ranks = played_ranks_new(2);
    play_work(&ranks[1], "refine", 100);
    send_buffered(ranks, 1, 0, 0);
    touch_request(&ranks[0], "MPI_Irecv", TRACE_REQUEST);
    for (int test = 1; test <= 120; test++) {
        play_begin(&ranks[0], "MPI_Test", "halo");
        if (test == 120) {
            TRACE_PUT(&ranks[0].records, TRACE_COMPLETION, 77);
            play_message(&ranks[0], TRACE_RECEIVE, 1, 0);
        }
        play_end(&ranks[0], ranks[0].now + 0.5);
        play_work(&ranks[0], "halo", 0.5);
    }
    struct model model = played_model(ranks, 2, (struct selection){0});
    ASSERT_MS(place_named(&model, "MPI_Test")->split.waiting, 50, 0.5);
    ASSERT_MS(place_named(&model, "MPI_Test")->split.transfer, 10, 0.5);
    ASSERT_MS(place_named(&model, "refine")->caused, 50, 5);
    played_model_free(&model);
}
END_TEST

/* The root comes at 100 ms. Rank 2 comes when the others have left, and is late for nobody. */
START_TEST(a_broadcast_waits_for_the_last_that_came_before_it_ended)
{
    static const double comings[] = {100, 0, 900};
    struct played_rank *ranks = played_ranks_new(3);
    for (int rank = 0; rank < 3; rank++) {
        play_work(&ranks[rank], rank ? "smooth" : "read_input", comings[rank]);
        play_begin(&ranks[rank], "MPI_Bcast", "share");
        TRACE_PUT(&ranks[rank].records, TRACE_COLLECTIVE, WORLD_COMMUNICATOR, 1, 0, 3);
        play_end(&ranks[rank], MAX(comings[rank], 100) + (rank == 1 ? 7 : 1));
    }
    struct model model = played_model(ranks, 3, (struct selection){0});
    ASSERT_MS(place_named(&model, "MPI_Bcast")->waiting_by_kind[LATE_FOR_COLLECTIVE], 100, 1e-3);
    ASSERT_MS(place_named(&model, "MPI_Bcast")->split.transfer, 9, 1e-3);
    ASSERT_MS(place_named(&model, "read_input")->caused, 100, 6);
    played_model_free(&model);
}
END_TEST

static const double clock_leads[] = {0, 7, -5000};

START_TEST(hosts_whose_dates_differ_give_the_same_waits)
{
    struct played_rank *ranks = played_ranks_new(2);
    ranks[1].host = "b";
    ranks[1].clock_lead = clock_leads[_i];
    for (int step = 1; step <= 20; step++) {
        play_work(&ranks[step % 2], "refine", 30);
        exchange(ranks, 1);
        play_work(&ranks[1], "log", 20);
        allreduce(ranks, 2, step, LATENCY);
    }
    struct model model = played_model(ranks, 2, (struct selection){0});
    ASSERT_MS(place_named(&model, "MPI_Sendrecv")->split.waiting, 600, 0.5);
    ASSERT_MS(place_named(&model, "MPI_Allreduce")->split.waiting, 400, 1e-3);
    ASSERT_MS(place_named(&model, "refine")->caused, 600, 40);
    ASSERT_MS(place_named(&model, "log")->caused, 400, 40);
    /* Rank 1 is always last, so the collectives bound its clock only to 20 ms. That is all of the
     * 20 exchanges that it waits in, and the 1 ms of the others. */
    ASSERT_MS(wait_states_of(&model)->doubtful, 20 * 20 + 20 * 1, 1);
    played_model_free(&model);
}
END_TEST

START_TEST(nothing_is_split_without_a_common_clock_or_without_the_partner)
{
    struct played_rank *ranks = turns(10, 30, true);
    ranks[1].host = _i ? "a" : "b";
    struct model model = played_model(
        ranks, 2, (struct selection){.ranks = {&(struct rank_range){0, 1 - _i, 1}, 1, 1}});
    struct wait_split total = wait_states_of(&model)->total;
    ck_assert(total.seconds > 0.15 && total.waiting == 0 && total.transfer == 0);
    played_model_free(&model);
}
END_TEST

START_TEST(sends_that_nobody_receives_do_not_crowd_out_later_waits)
{
    struct played_rank *ranks = played_ranks_new(2);
    for (unsigned tag = 1; tag <= 300000; tag++)
        send_buffered(ranks, 1, 0, tag);
    play_work(&ranks[0], "smooth", ranks[1].now);
    play_work(&ranks[1], "refine", 50);
    exchange(ranks, LATENCY);
    struct model model = played_model(ranks, 2, (struct selection){0});
    ASSERT_MS(wait_states_of(&model)->total.waiting, 50, 1e-3);
    ASSERT_MS(place_named(&model, "MPI_Send")->split.transfer, 0, 1e-9);
    played_model_free(&model);
}
END_TEST

START_TEST(the_history_of_an_hour_is_small_and_keeps_its_proportions)
{
    enum { SAMPLES = 900000, PERIOD_NS = 4000000 };
    struct itinerary itinerary = {0};
    size_t most = 0;
    for (int64_t i = 1; i <= SAMPLES; i++) {
        itinerary_add(&itinerary,
                      (struct visit){i * PERIOD_NS, i * PERIOD_NS, PERIOD_NS, i % 4 == 0});
        most = MAX(most, itinerary.visits.count);
    }
    double weights[2] = {0};
    ARRAY_EACH (visit, itinerary.visits)
        weights[visit->place] += visit_weight_within(visit, 0, INT64_MAX) / 1e9;
    ck_assert_uint_lt(most, 5000);
    ck_assert_double_eq_tol(weights[0] + weights[1], 3600, 1);
    ck_assert_double_eq_tol(weights[1], 900, 180);
    free(itinerary.visits.items);
}
END_TEST

/* 0 if the run has none. `text` may be NULL. */
static double late_partner_seconds(struct played_rank *ranks, const char *text)
{
    struct model model = played_model(ranks, 2, (struct selection){0});
    finding_list findings = findings_of(&model);
    double seconds = 0;
    ARRAY_EACH (finding, findings)
        if (strcmp(finding->kind, "late_partner") == 0) {
            seconds = finding->seconds;
            ck_assert_msg(!text || strstr(finding->text, text), "%s", finding->text);
        }
    findings_free(&findings);
    played_model_free(&model);
    return seconds;
}

START_TEST(only_waits_that_no_other_finding_explains_are_one)
{
    ASSERT_MS(late_partner_seconds(turns(1000, 3, true), "for ranks that are still in refine"),
              1500, 150);
    ck_assert_double_eq(late_partner_seconds(turns(1000, 3, false), NULL), 0);
    struct played_rank *ranks = played_ranks_new(2);
    for (int step = 0; step < 100; step++) {
        play_work(&ranks[1], "refine", 30);
        exchange(ranks, LATENCY);
    }
    ck_assert_double_eq(late_partner_seconds(ranks, NULL), 0);
}
END_TEST

TEST_GROUP(wait_states)
{
    ADD_FOR_EACH(tests, a_wait_is_charged_to_the_extra_work_and_not_to_what_ran_meanwhile,
                 refinings);
    tcase_add_test(tests, a_window_has_the_calls_that_end_in_it);
    tcase_add_test(tests, a_chain_of_waits_leads_to_its_first_cause);
    tcase_add_test(tests, a_partner_without_a_core_is_not_blamed_on_its_code);
    tcase_add_test(tests, a_large_send_waits_until_its_receiver_is_back_in_mpi);
    tcase_add_test(tests, tests_that_fail_are_waiting_until_the_send);
    tcase_add_test(tests, a_broadcast_waits_for_the_last_that_came_before_it_ended);
    ADD_FOR_EACH(tests, hosts_whose_dates_differ_give_the_same_waits, clock_leads);
    tcase_add_loop_test(tests, nothing_is_split_without_a_common_clock_or_without_the_partner, 0,
                        2);
    tcase_add_test(tests, sends_that_nobody_receives_do_not_crowd_out_later_waits);
    tcase_add_test(tests, the_history_of_an_hour_is_small_and_keeps_its_proportions);
    tcase_add_test(tests, only_waits_that_no_other_finding_explains_are_one);
}
