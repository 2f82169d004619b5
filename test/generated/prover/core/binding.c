/*
 * The Perl package Proof::Core. Bits are strings, numbers are decimal text, and a formula is an
 * object of the class Proof::Formula.
 */
#include "bound.h"
#include "formula.h"
#include "sample.h"

#include <EXTERN.h>
#include <perl.h>

#include <XSUB.h>

/* One call from Perl. `variant` tells apart the names that share a function. */
typedef struct call {
    SV **arguments;
    unsigned count, variant;
    list results;
    mpz_t x, y;
} call;

void fail(const char *message)
{
    croak("%s\n", message);
}

/* ---- Arguments and results ---- */

static SV *argument(const call *c, unsigned i)
{
    if (i >= c->count || !SvOK(c->arguments[i])) {
        fail("an argument is missing");
    }
    return c->arguments[i];
}

static unsigned take_count(const call *c, unsigned i)
{
    const IV count = SvIV(argument(c, i));
    if (count < 0 || count > INT32_MAX) {
        fail("a count is out of range");
    }
    return (unsigned)count;
}

static mpz_srcptr take_number(mpz_t out, const call *c, unsigned i)
{
    if (mpz_set_str(out, SvPV_nolen(argument(c, i)), 10) != 0) {
        fail("a number is not a whole one");
    }
    return out;
}

static const char *string_of_bits(SV *x, size_t *size)
{
    if (!SvPOK(x) || SvCUR(x) % sizeof(uint32_t) != 0) {
        fail("an argument is not a string of bits");
    }
    return SvPV(x, *size);
}

static const bits *take_bits(bits *out, const call *c, unsigned i)
{
    size_t size;
    const char *string = string_of_bits(argument(c, i), &size);
    if (size > sizeof out->at) {
        fail("a value is too wide");
    }
    memcpy(out->at, string, size);
    out->width = (unsigned)(size / sizeof(uint32_t));
    return out;
}

static const value *take_value(const call *c, unsigned i)
{
    bits x;
    return parse(take_bits(&x, c, i));
}

/* From argument i on: pairs of a value and a count of bits to shift it up by. */
static const run *take_runs(const call *c, unsigned i, unsigned *count)
{
    static run runs[MAX_WIDTH];
    for (*count = 0; i < c->count; i += 2) {
        const value *x = take_value(c, i);
        if (*count + x->count > MAX_WIDTH) {
            fail("there are too many terms");
        }
        for (unsigned j = 0; j < x->count; j++) {
            runs[*count] = x->runs[j];
            runs[(*count)++].at += take_count(c, i + 1);
        }
    }
    return runs;
}

static void *take_object(const call *c, unsigned i, const char *class)
{
    if (!sv_isa(argument(c, i), class)) {
        croak("an argument is not a %s\n", class);
    }
    return INT2PTR(void *, SvIV(SvRV(c->arguments[i])));
}

#define RING "Proof::Ring"
#define FORMULA "Proof::Formula"

static void give(call *c, SV *result)
{
    list_add(&c->results, sv_2mortal(result));
}

static void give_bits(call *c, const bits *x)
{
    give(c, newSVpvn((const char *)x->at, x->width * sizeof(uint32_t)));
}

static void give_number(call *c, const mpz_t number)
{
    char *digits = mpz_get_str(NULL, 10, number);
    give(c, newSVpv(digits, 0));
    free(digits);
}

static void give_object(call *c, void *object, const char *class)
{
    give(c, sv_setref_pv(newSV(0), class, object));
}

/* ---- Values ---- */

/* Adds so many bits of a string to `out`, with zeros past its end. */
static void append_slice(SV *out, SV *x, size_t from, size_t width)
{
    size_t size;
    const char *string = string_of_bits(x, &size);
    const size_t start = sizeof(uint32_t) * from, wanted = sizeof(uint32_t) * width;
    char *to = memset(SvGROW(out, SvCUR(out) + wanted + 1) + SvCUR(out), 0, wanted + 1);
    if (start < size) {
        memcpy(to, string + start, size - start < wanted ? size - start : wanted);
    }
    SvCUR_set(out, SvCUR(out) + wanted);
}

static SV *new_bits(size_t room)
{
    SV *made = sv_2mortal(newSV(sizeof(uint32_t) * room + 1));
    SvPOK_on(made);
    return made;
}

static SV *slice(SV *x, size_t from, size_t width)
{
    SV *result = new_bits(width);
    append_slice(result, x, from, width);
    return result;
}

static void call_slice(call *c)
{
    list_add(&c->results, slice(argument(c, 0), take_count(c, 1), take_count(c, 2)));
}

/* (size, function, width, sources): see Proof::Operations::lanes. */
static void call_lanes(call *c)
{
    const size_t size = take_count(c, 0), width = take_count(c, 2);
    SV *result = new_bits(width);
    for (size_t at = 0; at < width; at += size) {
        dSP;
        PUSHMARK(SP);
        for (unsigned i = 3; i < c->count; i++) {
            SV *source = argument(c, i);
            XPUSHs(SvROK(source) ? SvRV(source) : slice(source, at, size));
        }
        PUTBACK;
        call_sv(argument(c, 1), G_SCALAR);
        SPAGAIN;
        append_slice(result, POPs, 0, size);
        PUTBACK;
    }
    list_add(&c->results, result);
}

/* The number that a constant word is, with its top bit as a sign. */
static void call_signed(call *c)
{
    bits x;
    uint64_t word = 0;
    take_bits(&x, c, 0);
    for (unsigned i = 0; i < x.width; i++) {
        if (x.at[i] != 0 && (x.at[i] != UINT32_MAX || i >= 64)) {
            give(c, newSV(0));
            return;
        }
        word |= (uint64_t)(x.at[i] & 1) << i % 64;
    }
    give(c, newSViv((IV)word));
}

static void call_input(call *c)
{
    bits result;
    new_input(&result, take_number(c->x, c, 0));
    give_bits(c, &result);
}

static void call_operate(call *c)
{
    bits operands[MAX_OPERANDS], result;
    for (unsigned i = 0; i < c->count && i < MAX_OPERANDS; i++) {
        take_bits(&operands[i], c, i);
    }
    operate(&result, (kind)c->variant, operands, c->count);
    give_bits(c, &result);
}

static void call_add_words(call *c)
{
    bits operands[2], result;
    take_bits(&operands[0], c, 0);
    take_bits(&operands[1], c, 1);
    add_words(&result, operands);
    give_bits(c, &result);
}

static void call_largest(call *c)
{
    give_number(c, take_value(c, 0)->max);
}

static void call_smallest(call *c)
{
    const value *x = take_value(c, 0);
    for (const run *part = x->runs; part < x->runs + x->count; part++) {
        for (unsigned i = 0; i < part->to && part->id == 0; i++) {
            mpz_setbit(c->x, part->at + i);
        }
    }
    give_number(c, c->x);
}

static void call_runs(call *c)
{
    const value *x = take_value(c, 0);
    for (const run *part = x->runs; part < x->runs + x->count; part++) {
        if (part->id != 0) {
            give(c, newSVuv(part->id));
            give(c, newSVuv(part->from));
        }
    }
}

static void call_node_count(call *c)
{
    give(c, newSVuv(node_count()));
}

static void call_node(call *c)
{
    const node *of = node_at(take_count(c, 0));
    bits x;
    give(c, newSViv(of->kind == SUM));
    unparse(&x, &(run){of->id, 0, of->width, 0}, 1);
    give_bits(c, &x);
    for (unsigned i = 0; i < of->count; i++) {
        unparse(&x, of->operands[i]->runs, of->operands[i]->count);
        give_bits(c, &x);
    }
}

static void call_at_most(call *c)
{
    unsigned count;
    const run *runs = take_runs(c, 1, &count);
    give(c, newSViv(at_most(take_number(c->x, c, 0), runs, count)));
}

/* ---- Formulas ---- */

static void call_ring(call *c)
{
    ring *made = allocate(sizeof *made);
    made->kind = (ring_kind)take_count(c, 0);
    mpz_init_set(made->modulus, take_number(c->x, c, 1));
    give_object(c, made, RING);
}

static void call_modulus(call *c)
{
    give_number(c, ((ring *)take_object(c, 0, RING))->modulus);
}

static formula *take_formula(call *c, unsigned i, ring *in)
{
    return in == NULL || sv_isa(argument(c, i), FORMULA)
               ? take_object(c, i, FORMULA)
               : formula_of_number(in, take_number(c->x, c, i));
}

static void call_leaf(call *c)
{
    ring *in = take_object(c, 0, RING);
    give_object(
        c, c->variant == VALUE ? formula_of_value(in, take_value(c, 1)) : take_formula(c, 1, in),
        FORMULA);
}

/* As `overload` calls it: a third argument says whether the others are swapped. */
static void call_operation(call *c)
{
    formula *x = take_formula(c, 0, NULL);
    formula *y = c->variant == INVERT ? x : take_formula(c, 1, x->ring);
    const bool is_swapped = c->count > 2 && SvTRUE(c->arguments[2]);
    give_object(c,
                formula_of_operation((operation)c->variant, is_swapped ? y : x, is_swapped ? x : y),
                FORMULA);
}

static void call_at_point(call *c)
{
    give_number(c, take_formula(c, 0, NULL)->at_point);
}

static void call_is_zero(call *c)
{
    give(c, newSViv(is_zero(take_formula(c, 0, NULL))));
}

static void call_assume(call *c)
{
    unsigned count;
    const run *inputs = take_runs(c, 1, &count);
    assume(take_formula(c, 0, NULL), inputs, count);
}

static void call_redraw(call *c)
{
    redraw(take_object(c, 0, RING), take_count(c, 1));
}

static void call_gradient(call *c)
{
    const list found = gradient(take_formula(c, 0, NULL), take_count(c, 1));
    for (size_t i = 0; i < found.count; i++) {
        variable *each = found.items[i];
        give(c, newSVuv(each->of->id));
        give(c, newSVuv(each->k));
        give_object(c, each->slope, FORMULA);
        free(each);
    }
    free(found.items);
}

/* ---- Samples ---- */

static void call_set_input(call *c)
{
    const value *x = take_value(c, 0);
    if (x->count != 1 || node_at(x->runs[0].id)->kind != INPUT) {
        fail("only an input can be set");
    }
    set_input(node_at(x->runs[0].id), take_number(c->x, c, 1));
}

static void call_evaluate(call *c)
{
    work_out(c->x, c->y, take_value(c, 0));
    give_number(c, c->x);
    give_number(c, c->y);
}

/* ---- The package ---- */

static const struct function {
    const char *name;
    void (*run)(call *c);
    unsigned variant;
} FUNCTIONS[] = {
    {"slice", call_slice, 0},
    {"lanes", call_lanes, 0},
    {"signed", call_signed, 0},
    {"input", call_input, 0},
    {"sum", call_operate, SUM},
    {"product", call_operate, PRODUCT},
    {"xor_of", call_operate, XOR},
    {"clmul", call_operate, CLMUL},
    {"and_of", call_operate, AND},
    {"or_of", call_operate, OR},
    {"substitute", call_operate, SUBSTITUTE},
    {"mix", call_operate, MIX},
    {"add_words", call_add_words, 0},
    {"largest", call_largest, 0},
    {"smallest", call_smallest, 0},
    {"runs", call_runs, 0},
    {"node_count", call_node_count, 0},
    {"node", call_node, 0},
    {"at_most", call_at_most, 0},
    {"ring", call_ring, 0},
    {"modulus", call_modulus, 0},
    {"element", call_leaf, NUMBER},
    {"value", call_leaf, VALUE},
    {"add", call_operation, ADD},
    {"subtract", call_operation, SUBTRACT},
    {"multiply", call_operation, MULTIPLY},
    {"inverse", call_operation, INVERT},
    {"at_point", call_at_point, 0},
    {"is_zero", call_is_zero, 0},
    {"assume", call_assume, 0},
    {"redraw", call_redraw, 0},
    {"gradient", call_gradient, 0},
    {"set_input", call_set_input, 0},
    {"evaluate", call_evaluate, 0},
};

/* An argument's overloading may move Perl's stack, so the function gets a copy. */
static XSPROTO(dispatch)
{
    dXSARGS;
    const struct function *function = &FUNCTIONS[XSANY.any_i32];
    SV *arguments[MAX_WIDTH];
    call c = {arguments, (unsigned)items, function->variant, {0}, {{0}}, {{0}}};
    if (items > MAX_WIDTH) {
        fail("there are too many arguments");
    }
    for (int i = 0; i < items; i++) {
        arguments[i] = ST(i);
        SvGETMAGIC(arguments[i]);
    }
    mpz_inits(c.x, c.y, NULL);
    function->run(&c);
    mpz_clears(c.x, c.y, NULL);

    XSprePUSH;
    for (size_t i = 0; i < c.results.count; i++) {
        XPUSHs(c.results.items[i]);
    }
    free(c.results.items);
    PUTBACK;
}

__attribute__((visibility("default"))) XSPROTO(boot_Proof__Core)
{
    dXSARGS;
    PERL_UNUSED_VAR(cv);
    PERL_UNUSED_VAR(items);
    for (I32 i = 0; i < (I32)(sizeof FUNCTIONS / sizeof FUNCTIONS[0]); i++) {
        CV *made = newXS(form("Proof::Core::%s", FUNCTIONS[i].name), dispatch, __FILE__);
        CvXSUBANY(made).any_i32 = i;
    }
    XSRETURN_YES;
}
