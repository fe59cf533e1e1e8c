/* The example of tracemill-counting(7). */
#include <stdint.h>
#include <stdio.h>

static uint8_t data[100000];

__attribute__((noipa)) static void fill(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(i * i >> 3);
}

__attribute__((noipa)) static uint32_t checksum(const uint8_t *bytes, size_t size)
{
    uint32_t sum = 2166136261;
    for (size_t i = 0; i < size; i++) {
        sum = (sum ^ bytes[i]) * 16777619;
#ifdef SLOWER
        __asm__ volatile("nop");
#endif
    }
    return sum;
}

int main(void)
{
    fill(data, sizeof data);
    printf("%08x\n", checksum(data, sizeof data));
    return 0;
}
