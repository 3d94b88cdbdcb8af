# Tests that the public interface equals test/interface.txt.  Users' programs rely on what that file lists, so no line
# may be removed.  When you add to the interface, this test prints the lines to add to the file.

use strict;
use warnings;

use CatalogServer;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node  = CatalogServer->launch('interface');
my $token = $node->user('keeper', capabilities => [qw(admin curate ingest profile query execute)]);
$node->add('lake', 'trino', { url => 'http://127.0.0.1:9', paused => \1 });

# Each argument and column has a line of its own, so that adding one at the end changes no existing line.
my @present = split /\n/, $node->query(<<~'SQL');
    WITH member AS (
        SELECT objid FROM pg_depend WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'catalog')
    ), routine AS (
        SELECT * FROM pg_proc WHERE oid IN (TABLE member) AND pronamespace = 'public'::regnamespace
                                AND (proname LIKE 'catalog%' OR proargnames IS NOT NULL)
    )
    SELECT format('function %s takes %s arguments or more, and returns %s%s', proname, pronargs - pronargdefaults,
                  CASE WHEN proretset THEN 'rows of ' END, prorettype::regtype)
    FROM routine
    UNION ALL
    SELECT format('function %s %s %s: %s %s%s', proname, CASE WHEN n <= pronargs THEN 'argument' ELSE 'column' END,
                  CASE WHEN n <= pronargs THEN n ELSE n - pronargs END, name, type::regtype, ' = ' || pg_get_function_arg_default(oid, n::int))
    FROM routine, unnest(proargnames, coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS a (name, type, n)
    UNION ALL
    SELECT format('view %s column %s: %s %s', attrelid::regclass, attnum, attname, atttypid::regtype)
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE relnamespace = 'catalog'::regnamespace AND attnum > 0
    UNION ALL
    SELECT format('operator %s %s %s', oprleft::regtype, oprname, oprright::regtype) FROM pg_operator WHERE oid IN (TABLE member)
    UNION ALL
    SELECT format('cast %s to %s, context %s', castsource::regtype, casttarget::regtype, castcontext) FROM pg_cast WHERE oid IN (TABLE member)
    UNION ALL
    SELECT format('setting %s %s', name, vartype) FROM pg_settings WHERE name LIKE 'catalog.%'
    SQL

my $paths = $node->get($token, '/openapi.json')->{paths};
for my $path (keys %$paths) {
    push @present, map { 'route ' . uc . " $path" } keys %{ $paths->{$path} };
}
for my $tool ($node->tools($token)) {
    push @present, map { "tool $tool->{name} argument $_" } keys %{ $tool->{inputSchema}{properties} };
}

my @listed  = split /\n/, slurp_file('test/interface.txt');
my %present = map { $_ => 1 } @present;
my %listed  = map { $_ => 1 } @listed;
is(join('', map { "\n$_" } grep { !$present{$_} } @listed),      '', 'nothing that is listed has vanished');
is(join('', map { "\n$_" } sort grep { !$listed{$_} } @present), '', 'all that is public is listed');

$node->verify_and_stop;
done_testing();
