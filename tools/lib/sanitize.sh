# shellcheck shell=bash
# Runs the extension under AddressSanitizer and UndefinedBehaviorSanitizer, in a server that was built without them.
# ASan checks the stack, globals and malloc.  For palloc's memory it checks only whole blocks, not single chunks.
# shellcheck disable=SC2154 # work and bin are private.sh's

# Adds the sanitizers' compiler flags.  Call it before build_private.
sanitize_build() {
    STRICT_CFLAGS="${STRICT_CFLAGS:-} -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"
}

# Replaces the postgres program with a script that preloads ASan, which must be the first library loaded.
# Leak detection is off, because the server never frees most of its memory.  Call it after build_private.
sanitize_server() {
    rm -rf "$work/sanitizer"
    as_runner mkdir "$work/sanitizer"

    # This small library starts ASan first.  If p11-kit's constructor started it, it would deadlock on the locale's lock.
    gcc -x c -shared -fPIC -Wl,-z,initfirst -o "$work/asan-first.so" - \
        <<<'void __asan_init(void); __attribute__((constructor)) static void first(void) { __asan_init(); }'

    mv "$bin/postgres" "$bin/postgres.plain"
    cat >"$bin/postgres" <<SCRIPT
#!/usr/bin/env bash
export LD_PRELOAD=$(gcc -print-file-name=libasan.so):$work/asan-first.so
export ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0:abort_on_error=1:log_path=$work/sanitizer/report
export UBSAN_OPTIONS=print_stacktrace=1:log_path=$work/sanitizer/report
exec -a "\$0" "\$0.plain" "\$@"
SCRIPT
    chmod 755 "$bin/postgres"
}

# Prints the reports, and fails if there are any.
sanitizer_is_silent() {
    ! grep -r '' "$work/sanitizer"
}
