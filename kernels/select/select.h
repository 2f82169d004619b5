/* The features that a new state gets. */
#ifndef PM_SELECT_SELECT_H
#define PM_SELECT_SELECT_H

#include "cpu/cpu.h"

/* pm_features_detect(), less a backend that fails its self-test. */
pm_features pm_features_select(polymac_backend ceiling);

#endif
