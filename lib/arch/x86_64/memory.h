/* See arch/memory.h. */
#define HD_LEAST_PAGE_BYTES 4096
#define HD_CACHE_LINE_BYTES 64
#define HD_CACHE_WAY_BYTES 4096

static inline size_t hd_page_bytes(void)
{
    return HD_LEAST_PAGE_BYTES;
}

static inline size_t hd_huge_page_bytes(void)
{
    return (size_t)2 << 20;
}
