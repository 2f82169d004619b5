/* Tags that were computed elsewhere. */
#include "answers/macs/kernels.h"
#include "answers/macs/subject.h"
#include "answers/reference/vectors.h"

#include <stdio.h>
#include <string.h>

static void check_tag(subject *s, const vector *test)
{
    assert_true(test->key.size <= sizeof s->key && test->iv.size <= sizeof s->iv);
    assert_true(test->tag.size == s->tag_size);
    s->key_size = test->key.size;
    s->iv_size = test->iv.size;
    memcpy(s->key, test->key.data, s->key_size);
    memcpy(s->iv, test->iv.data, s->iv_size);

    mac_tag tag = subject_tag(s, s->backend, test->message.data, test->message.size);
    assert_tag(s, tag.bytes, test->tag.data);
    polymac_mac mac;
    subject_start(s, &mac, s->backend);
    assert_ok(polymac_mac_update(&mac, test->message.data, test->message.size));
    assert_ok(polymac_mac_verify(&mac, test->tag.data, test->tag.size));
}

static void check_case(const vector *test, void *state)
{
    const polymac_algorithm *algorithm = polymac_algorithm_find(test->name);
    if (algorithm == NULL) {
        fail_msg("%s:%zu: no algorithm is named %s", test->path, test->line, test->name);
    }
    if (!subject_is_selected(algorithm)) {
        return;
    }
    static char place[256];
    (void)snprintf(place, sizeof place, "%s:%zu", test->path, test->line);
    subject *s = subject_begin(algorithm, state);
    s->keying = test->keying;
    s->length = test->message.size;
    s->situation = place;
    check_tag(s, test);
    subject_end();
}

void test_frozen_answers(void **state)
{
    assert_true(vectors_for_each(VECTORS_FROZEN, check_case, (void *)state));
}

void test_published_vectors(void **state)
{
    assert_true(vectors_for_each(VECTORS_PUBLISHED, check_case, (void *)state));
}

/* A missing file marks the test as skipped. */
void test_outside_vectors(void **state)
{
    static const char *const paths[] = {VECTORS_OUTSIDE "/macs.txt", VECTORS_OUTSIDE "/authors.txt",
                                        VECTORS_OUTSIDE "/carries.txt",
                                        VECTORS_OUTSIDE "/encrypted.txt", VECTORS_BORINGSSL};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!vectors_for_each(paths[i], check_case, (void *)state)) {
            skip();
        }
    }
}
