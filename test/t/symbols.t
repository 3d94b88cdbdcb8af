# A name that both the server and a library define would run the wrong one's code.

use strict;
use warnings;

use PostgreSQL::Test::Utils qw(run_command);
use Test::More;

sub output_of {
    my @command = @_;
    return (run_command(\@command))[0];
}

sub exports {
    my ($file) = @_;
    my @names = output_of(qw(nm -D --defined-only), $file) =~ /^\S+ [TDBR] ([^@\s]+)/mg;
    return grep { !/^(?:_init|_fini|_edata|_end|__bss_start)$/ } @names;
}

my $library = output_of(qw(pg_config --pkglibdir)) . '/catalog.so';
my %in_server = map { $_ => 1 } exports(output_of(qw(pg_config --bindir)) . ($ENV{SANITIZE} ? '/postgres.plain' : '/postgres'));
ok($in_server{palloc}, "the server's names were read");

my @ours = exports($library);
ok((grep { $_ eq 'catalog_fetch' } @ours), "and the extension's");
is_deeply([ grep { !/^(?:(?:pg_finfo_)?(?:catalog|mcp)_|_PG_init$|Pg_magic_func$)/ || $in_server{$_} } @ours ],
    [], 'the extension exports only its entry points');

my %linked = output_of('ldd', $library) =~ /^\s*lib([\w-]+?)(?:-0)?\.so\S* => (\S+)/mg;
for my $name (qw(curl json-c yaml z icuuc microhttpd gnutls)) {
    my @names = exports($linked{$name});
    ok(@names > 0, "lib$name is linked");
    is_deeply([ grep { $in_server{$_} } @names ], [], 'and shares no name with the server');
}

done_testing();
