/* Contexts on many threads. */
#define _POSIX_C_SOURCE 200809L

#include "calls/faults/session.h"
#include "support/require.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    THREADS = 8,
    CROWD = 128,
    ROUNDS = 40,
    BLOCKS_IN_USE = 3 /* the provider, and the two contexts of `original` */
};

static session original;
static session passed[CROWD];
static pthread_barrier_t barrier;
static size_t crew_size;
static pthread_t crew[CROWD];

static void start_crew(size_t size, void *(*work)(void *place))
{
    pthread_attr_t attributes;
    crew_size = size;
    TEST_REQUIRE(pthread_attr_init(&attributes) == 0 &&
                 pthread_attr_setstacksize(&attributes, 2 << 20) == 0 &&
                 pthread_barrier_init(&barrier, NULL, (unsigned)size) == 0);
    for (size_t i = 0; i < size; i++) {
        TEST_REQUIRE(pthread_create(&crew[i], &attributes, work, &passed[i]) == 0);
    }
    pthread_attr_destroy(&attributes);
}

static void join_crew(void)
{
    for (size_t i = 0; i < crew_size; i++) {
        TEST_REQUIRE(pthread_join(crew[i], NULL) == 0);
    }
    pthread_barrier_destroy(&barrier);
}

static size_t number_of(const session *place)
{
    return (size_t)(place - passed);
}

static int set_up(void **state)
{
    (void)state;
    library = test_module_load(polymac_backend_find(getenv("POLYMAC_TEST_BACKEND")));
    assert_non_null(library);
    original = session_open(library, 2);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    assert_in_range(ledger_live(), BLOCKS_IN_USE, BLOCKS_IN_USE);
    session_free(&original);
    OSSL_LIB_CTX_free(library);
    assert_int_equal(ledger_live(), 0);
    return 0;
}

static void *work_alone(void *place)
{
    pthread_barrier_wait(&barrier);
    for (size_t round = 0; round < ROUNDS; round++) {
        session it = session_open(library, number_of(place) + round);
        session_check_copy(&original);
        session_finish(&it);
        session_free(&it);
    }
    return NULL;
}

static void eight_threads_run_every_algorithm(void **state)
{
    (void)state;
    start_crew(THREADS, work_alone);
    join_crew();
}

static void *pass_to_neighbour(void *place)
{
    session *neighbours = &passed[(number_of(place) + 1) % crew_size];
    for (size_t round = 0; round < 3; round++) {
        *(session *)place = session_copy(&original);
        session_check_copy(&original);
        pthread_barrier_wait(&barrier);
        session_finish(neighbours);
        session_free(neighbours);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void a_crowd_frees_each_others_contexts(void **state)
{
    (void)state;
    start_crew(CROWD, pass_to_neighbour);
    join_crew();
}

static atomic_bool stop;

static void *churn(void *place)
{
    (void)place;
    while (!stop) {
        EVP_MAC_CTX_free(EVP_MAC_CTX_dup(original.mac.state));
    }
    return NULL;
}

static void start_threads_again(void *unused)
{
    (void)unused;
    start_crew(THREADS, pass_to_neighbour);
    join_crew();
}

static void fork_while_threads_allocate(void **state)
{
    (void)state;
#ifdef SANITIZED
    skip(); /* their allocators may be locked at the fork */
#endif
    start_crew(2, churn);
    size_t survivors = 0;
    while (survivors < 20 && child_survives(start_threads_again, NULL)) {
        survivors++;
    }
    stop = true;
    join_crew();
    assert_int_equal(survivors, 20);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argc, char **argv)
{
    suite_begin(argc, argv);
    const struct CMUnitTest tests[] = {CASE(eight_threads_run_every_algorithm),
                                       CASE(a_crowd_frees_each_others_contexts),
                                       CASE(fork_while_threads_allocate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
