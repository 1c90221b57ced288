/* What differs between libnvrtc.so.12 and libnvrtc.so.13. Each links its own definition. */
#ifndef HD_NVRTC_RELEASE_H
#define HD_NVRTC_RELEASE_H

typedef struct hd_rtc_release {
    int major, minor;
    int older_architectures[12]; /* than any device model's, rising, up to a 0 */
} hd_rtc_release;

extern const hd_rtc_release hd_rtc_this_release;

#endif
