/* The one list of algorithms. Registration, the tests and the benchmark walk it. */
#include "mac/keying.h"

const polymac_algorithm *polymac_algorithm_at(size_t index)
{
    (void)index;
    return NULL;
}
