/* For a program that is built once for each front: with test_driver_library, and with
 * test_driver_evp. */
#ifndef TEST_DRIVER_CHOSEN_H
#define TEST_DRIVER_CHOSEN_H

#include "driver/driver.h"

#ifdef DRIVER_HAS_EVP
#include "support/module.h"
#endif

/* It lacks only an algorithm or a cipher. */
static inline driver driver_chosen(polymac_backend backend)
{
    static polymac_mac rooms[2];
    driver d = {.front = &driver_library, .backend = backend, .rooms = {&rooms[0], &rooms[1]}};
#ifdef DRIVER_HAS_EVP
    d.front = &driver_evp;
    d.library = test_module_load(backend);
#endif
    return d;
}

#endif
