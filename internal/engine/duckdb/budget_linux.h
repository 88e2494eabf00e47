#include <stdbool.h>
#include <stdint.h>

typedef struct budget budget;
typedef struct lease lease;

budget *budget_open(int64_t limit);
void budget_stop(budget *b);
bool budget_exceeded(budget *b);
int64_t budget_taken(budget *b);
void budget_close(budget *b);

lease *lease_begin(budget *b, void *connection);
void lease_end(lease *l);
