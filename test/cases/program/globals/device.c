#include "model.h"

void model_to_device(void) {
#pragma omp target enter data map(to: pressure[0:levels])
}

void model_to_host(void) {
#pragma omp target exit data map(from: pressure[0:levels])
}
