/* The drivers that only the benchmark has. */
#ifndef BENCH_DRIVERS_H
#define BENCH_DRIVERS_H

#include "contender.h"

extern const driver driver_direct;
extern const driver driver_direct_cipher;
extern const driver driver_stream;
extern const driver driver_stream_cipher;
extern const driver driver_tls;

#endif
