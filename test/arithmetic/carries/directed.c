/* Every kernel of every field and backend, on the directed inputs, against the model. */
#include "arithmetic/carries/trial.h"
#include "support/backend.h"
#include "support/unit.h"

static input in;

static void check_kernel(const trial *t, const char *backend)
{
    for (uint64_t serial = 0; serial < TRIAL_COUNT; serial++) {
        output out;
        trial_draw(t, serial, &in);
        trial_run(t, &in, &out);
        if (!trial_is_right(t, &in, &out)) {
            fail_msg("%s of %s on %s is wrong for input %llu", t->kernel->name, t->field->name,
                     backend, (unsigned long long)serial);
        }
    }
}

static void test_kernels(void **state)
{
    (void)state;
    polymac_backend backend = test_backend();
    for (size_t i = 0; field_at(i) != NULL; i++) {
        const field *f = field_at(i);
        trial t = {f, NULL, f->prime->backends[backend]};
        if (t.kernels == NULL) {
            assert_int_equal(backend, POLYMAC_BACKEND_AVX512);
            continue;
        }
        number max = number_from_words(t.kernels->element_max.words, PM_ELEMENT_WORDS);
        assert_int_equal(number_compare(max, field_element_max(f)), 0);
        for (size_t k = 0; (t.kernel = kernel_at(k)) != NULL; k++) {
            if (trial_exists(&t)) {
                check_kernel(&t, polymac_backend_name(backend));
            }
        }
    }
}

/* The solver must really bring the accumulator to each edge at the exit. */
static void test_exits_are_reached(void **state)
{
    (void)state;
    const field *f = field_named("1271");
    trial t = {f, kernel_named("groups4"), f->prime->backends[POLYMAC_BACKEND_PORTABLE]};
    for (size_t edge = 0; edge < FIELD_EDGES; edge++) {
        trial_draw(&t, FIELD_EDGES + edge, &in);
        number exit = t.kernel->model(&in, in.size, 0);
        assert_int_equal(number_length(mod_subtract(f->p, exit, field_edge(f, edge))), 0);
    }
}

static void test_faults_are_seen(void **state)
{
    (void)state;
    const field *f = field_named("1305");
    trial t = {f, kernel_named("marked"), f->prime->backends[POLYMAC_BACKEND_PORTABLE]};
    output right;
    trial_draw(&t, 0, &in);
    trial_run(&t, &in, &right);
    assert_true(trial_is_right(&t, &in, &right));

    output lost_carry = right;
    lost_carry.elements[0].words[1]--;
    assert_false(trial_is_right(&t, &in, &lost_carry));

    output unreduced = right;
    number twice = number_add(modulus_value(f->p), modulus_value(f->p));
    number_to_words(number_add(number_from_words(right.elements[0].words, 3), twice),
                    unreduced.elements[0].words, 3);
    assert_false(trial_is_right(&t, &in, &unreduced));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_exits_are_reached),
        cmocka_unit_test(test_faults_are_seen),
        cmocka_unit_test(test_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
