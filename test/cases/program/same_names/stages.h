#ifndef STAGES_H
#define STAGES_H

void cache_open(int count, int length);
long cache_sum(void);
void cache_close(void);

void tally_open(int count, int length);
long tally_sum(void);

#endif
