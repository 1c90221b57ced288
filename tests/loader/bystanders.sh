#!/usr/bin/env bash
# A process that uses no CUDA loads almost nothing under `heddle run`, and behaves as it does outside.
# shellcheck disable=SC2016 # inner shells expand these
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99

mapped() {
    "$@" cat /proc/self/maps | awk '$6 ~ /\.so/ { print $6, $3 }' | sed -n 's|.*/\(.*\) 00000000$|\1|p' | sort
}
check_equal "it gains one small file, and no second C library" \
    "$(comm -3 <(mapped env) <(mapped heddle run) | tr -d '\t')" heddle-loader.so
check_silent "which needs no other" nm --dynamic --undefined-only "$stage/lib/heddle/heddle-loader.so"
check_equal "no descriptor stays open" "$(heddle run ls /proc/self/fd)" "$(env ls /proc/self/fd)"

# It prints its name and arguments, and whatever would show that it was started twice.
cat >main.c <<'SOURCE'
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
int first_byte(void);
static void *in_thread(void *result) { return *(int *)result = first_byte(), NULL; }
int main(int count, char **words)
{
    char name[16];
    pthread_t thread;
    int other = 0;
    prctl(PR_GET_NAME, name);
    pthread_create(&thread, NULL, in_thread, &other);
    pthread_join(thread, NULL);
    const char *tunables = getenv("GLIBC_TUNABLES");
    printf("%s %s %s %d %d %s\n", name, words[0], words[count - 1], first_byte(), other,
           tunables ? tunables : "none");
}
SOURCE
# storage NAME BYTES [ALIGNMENT]: a library whose thread-local variables must be in each thread's static storage.
storage() {
    echo "static __thread volatile _Alignas(${3:-16}) char bytes[$2] = {7}; int first_byte(void) { return bytes[0]; }" |
        cc -shared -fPIC -ftls-model=initial-exec -x c - -o "lib$1.so"
}
storage small 700
storage large 100000
storage larger 300000
cp libsmall.so libsmall2.so
cp libsmall.so libsmall3.so
echo '__thread char bytes[100000] = {7};' | cc -shared -fPIC -x c - -o libexports.so
echo 'extern __thread char bytes[]; int first_byte(void) { return bytes[0]; }' >imports.c
link=(-pthread -L. "-Wl,-rpath,$PWD,--no-as-needed")
cc main.c "${link[@]}" -llarge -llarger -o large
cc main.c "${link[@]}" -lsmall -lsmall2 -lsmall3 -o several
cc main.c imports.c "${link[@]}" -lexports -o imports
ln -s large alias
for program in large several imports alias; do
    check_equal "thread-local storage: $program" "$(heddle run ./$program 'a b' 2>&1)" "$program ./$program a b 7 7 none"
done
check_equal "the user's tunables stay" "$(GLIBC_TUNABLES=glibc.malloc.check=0 heddle run ./large x 2>&1)" \
    "large ./large x 7 7 glibc.malloc.check=0"
echo 'void *dlopen(const char *, int); int main(void) { return !dlopen("liblarger.so", 2); }' >opens.c
cc opens.c "${link[@]}" -llarge -ldl -o opens
for bytes in 310000 0x4baF0; do
    GLIBC_TUNABLES=glibc.rtld.optional_static_tls=$bytes:glibc.malloc.check=0 \
        check_status "and so does the room that they ask for: $bytes" 0 heddle run ./opens
done
interpreter=$(readelf -l large | sed -n 's/.*interpreter: \(.*\)]/\1/p')
cc main.c -pthread -L. -llarge -o unpinned
check_match "the dynamic loader keeps its own options" \
    "$(heddle run "$interpreter" --library-path . ./unpinned 'a b' 2>&1)" '^ld[^ ]* \./unpinned a b 7 7 none$'
cc -shared -fPIC imports.c "${link[@]}" -llarge -o libneeds.so
check_match "and ldd lists a library" "$(heddle run ldd ./libneeds.so 2>&1)" "liblarge.so => $PWD"
storage aligned 64 256
cc main.c "${link[@]}" -laligned -o aligned
check_equal "widely aligned variables" "$(heddle run ./aligned x 2>&1)" "aligned ./aligned x 7 7 none"
echo "#!$PWD/large" >script
chmod +x script
check_match "as a script's interpreter" "$(heddle run ./script x 2>&1)" " $PWD/large x 7 7 none\$"

echo 'int main(int count, char **words) { char *p = __builtin_malloc(1); return p[count] ? 0 : 3; }' >overflows.c
echo 'int main(void) { return 0; }' >fine.c
for sanitizer in address thread leak; do
    if cc -fsanitize=$sanitizer fine.c -o $sanitizer 2>/dev/null && ./$sanitizer 2>/dev/null; then
        check_silent "a program under -fsanitize=$sanitizer starts" heddle run ./$sanitizer
    else
        skip "a program under -fsanitize=$sanitizer starts" "it does not here without Heddle"
    fi
done
if cc -fsanitize=address overflows.c -o overflows 2>/dev/null; then
    run heddle run ./overflows
    check_match "and AddressSanitizer still finds faults" "$err" heap-buffer-overflow
fi
tap_done
