/* The tests that run once for each backend, which their state points at. */
#ifndef TEST_KERNELS_KERNELS_H
#define TEST_KERNELS_KERNELS_H

/* lengths.c */
void test_every_short_length(void **state);
void test_long_lengths(void **state);
void test_maximal_key_and_message(void **state);
void test_extreme_keys_and_messages(void **state);

/* streaming.c */
void test_every_two_way_split(void **state);
void test_random_cuts_and_duplicates(void **state);
void test_even_updates(void **state);
void test_reused_state(void **state);
void test_counted_ivs(void **state);

/* memory.c */
void test_alignments(void **state);
void test_state_sizes(void **state);
void test_guard_pages(void **state);
void test_prepared_key(void **state);

#endif
