/* Memory for the registry's records, of which a large program makes tens of thousands before main.
 * With malloc, a page fault for every few dozen would be most of what registration costs. One
 * thread at a time. */
#ifndef HD_CUDART_RECORDS_H
#define HD_CUDART_RECORDS_H

enum { HD_RT_RECORD_BYTES = 56 };

/* Not zeroed; null on failure. */
void *hd_rt_new_record(void);
void hd_rt_free_record(void *freed);

#endif
