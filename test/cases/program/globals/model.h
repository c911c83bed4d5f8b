#ifndef MODEL_H
#define MODEL_H

extern float **pressure;
extern int levels, columns;

void model_allocate(int level_count, int column_count);
void model_to_device(void);
void model_step(void);
void model_to_host(void);

#endif
