#include "driver/driver.h"

#include <string.h>

#ifdef MEMORY_SANITIZER
#include <sanitizer/msan_interface.h>
#endif

static void do_nothing(void)
{
}

static int pass_on(int result)
{
    return result;
}

void (*driver_before_call)(void) = do_nothing;
int (*driver_after_call)(int result) = pass_on;

void *driver_soil(void *memory, size_t size)
{
    memset(memory, 0xa5, size);
#ifdef MEMORY_SANITIZER
    __msan_allocated_memory(memory, size);
#endif
    return memory;
}

void driver_move(driver *d)
{
    void *room = d->rooms[d->state == d->rooms[0]];
    if (room != NULL) {
        driver_soil(room, d->algorithm != NULL ? sizeof(polymac_mac)
                                               : polymac_cipher_state_size(d->cipher));
    }
    void *copy = d->front->copy(d, room);
    d->front->close(d);
    d->state = copy;
}

static uint8_t *edge(test_guarded area, driver_piece piece, size_t size)
{
    return piece.at_start ? area.start : area.end - size;
}

static test_bytes placed(const driver *d, driver_piece piece, test_bytes bytes)
{
    if (d->in.start != NULL) {
        bytes.data = memcpy(edge(d->in, piece, bytes.size), bytes.data, bytes.size);
    }
    return bytes;
}

/* With a tag, this is all the text of a cipher that cannot stream. */
static int pass(driver *d, driver_piece piece, test_bytes bytes, uint8_t *out, uint8_t *tag)
{
    if (piece.moves) {
        driver_move(d);
    }
    const uint8_t *in = placed(d, piece, bytes).data;
    if (d->algorithm != NULL) {
        return d->front->update(d, in, bytes.size, NULL);
    }
    if (out == NULL) {
        return d->front->add_aad(d, in, bytes.size);
    }
    uint8_t *to =
        d->in.start != NULL ? edge(piece.in_place ? d->in : d->out, piece, bytes.size) : out;
    int status = tag != NULL ? d->front->end(d, in, bytes.size, to, tag)
                             : d->front->update(d, in, bytes.size, to);
    if (to != out) {
        memcpy(out, to, bytes.size);
    }
    return status;
}

int driver_feed(driver *d, const driver_input *input, uint8_t *out)
{
    int status = POLYMAC_OK;
    size_t at = 0;
    for (size_t i = 0;
         status == POLYMAC_OK && (i == 0 || i < input->count || at < input->bytes.size); i++) {
        driver_piece piece = i < input->count ? input->pieces[i] : d->usual;
        size_t left = input->bytes.size - at;
        size_t size = i < input->count && piece.size < left ? piece.size : left;
        status = pass(d, piece, (test_bytes){input->bytes.data + at, size},
                      out != NULL ? out + at : NULL, NULL);
        at += size;
    }
    return status;
}

int driver_start(driver *d, const driver_message *m)
{
    int status = POLYMAC_OK;
    if (d->in.start == NULL) {
        status = d->front->init(d, m->key, m->iv);
    } else { /* the two take turns at the edge */
        if (m->key.data != NULL) {
            status = d->front->init(d, placed(d, d->usual, m->key), NO_BYTES);
        }
        if (status == POLYMAC_OK && m->iv.data != NULL) {
            status = d->front->init(d, NO_BYTES, placed(d, d->usual, m->iv));
        }
    }
    return status != POLYMAC_OK || d->algorithm != NULL ? status : driver_feed(d, &m->aad, NULL);
}

int driver_finish(driver *d, const driver_input *text, uint8_t *out, uint8_t *tag)
{
    if (!driver_streams(d)) {
        return pass(d, d->usual, text->bytes, out, tag);
    }
    int status = driver_feed(d, text, out);
    return status != POLYMAC_OK ? status : d->front->end(d, NULL, 0, NULL, tag);
}

int driver_run(driver *d, const driver_message *m, uint8_t *out, uint8_t *tag)
{
    int status = driver_start(d, m);
    return status != POLYMAC_OK ? status : driver_finish(d, &m->text, out, tag);
}

int driver_once(driver d, const driver_message *m, uint8_t *out, uint8_t *tag)
{
    int status = d.front->open(&d);
    if (status == POLYMAC_OK) {
        status = driver_run(&d, m, out, tag);
        d.front->close(&d);
    }
    return status;
}
