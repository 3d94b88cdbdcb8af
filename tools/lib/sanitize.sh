# shellcheck shell=bash
# The extension under AddressSanitizer and UndefinedBehaviorSanitizer, in a packaged server.
# ASan sees the stack, globals and malloc; of palloc's memory, it sees whole blocks.
# shellcheck disable=SC2154 # work and bin are private.sh's

# Before build_private.
sanitize_build() {
    STRICT_CFLAGS="${STRICT_CFLAGS:-} -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"
}

# After it.  ASan must be the first library, and the server never frees most of its memory.
sanitize_server() {
    rm -rf "$work/sanitizer"
    as_runner mkdir "$work/sanitizer"

    # Started by p11-kit's constructor, ASan would deadlock on the locale's lock.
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
