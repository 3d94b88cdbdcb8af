# Tests that every text, text[] and jsonb argument of every public function has the limit that docs/limits.md gives it.
# The arguments come from pg_proc, so a new function that does not check one fails here.  C code checks an argument by
# reading it through json/arguments.h, and SQL by passing it to catalog_store.limited().

use strict;
use warnings;

use CatalogTest;
use List::Util              qw(first);
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = CatalogTest->launch('argument_limits', conf => 'client_min_messages = warning');
$node->add('lake', 'trino', { url => 'http://127.0.0.1:9', paused => \1 });
$node->register('lake', { path => [qw(hive sales orders)] });

my ($section) = slurp_file('docs/limits.md') =~ /^## Arguments\n(.*?)^## /ms;
my @stated;
for (split /\n/, $section) {
    my ($type, $arguments, $size, $unit, $levels) = /^[|] `(\S+)` [|] (.+?) [|] (\d+) ([KM])iB [|] *(\d*) [|]$/ or next;
    my @words = $arguments =~ /`(\w+)`/g;
    push @stated, { type => $type, bytes => $size * ($unit eq 'K' ? 2**10 : 2**20), levels => $levels,
        names => [ grep { !/^catalog_/ } @words ], functions => [ grep { /^catalog_/ } @words ] };
}

sub allows {
    my ($list, $word) = @_;
    return !@$list || grep { $_ eq $word } @$list;
}

# The other arguments of a call must be valid enough for the function to reach the one under test.  They are found by
# function and name, by name, or by type.
my %valid = (
    'catalog_add_connection name' => q{'new'},
    'catalog_review insight'      => q{'mcp:insight:1'},
    'catalog_set_space_owners space' => q{'mcp:space:(trino,lake,hive.sales)'},
    capability => q{'curate'}, decision => q{'approve'}, direction => q{'both'}, entity => q{'tag'}, kind => q{'registered'},
    level      => q{'read'},   role     => q{'postgres'}, roles    => q{'{postgres}'}, sql => q{'SELECT 1'},
    manifest   => q{'{"nodes": {}}'}, url => q{'http://127.0.0.1:9'},
    text       => q{'lake'},   'text[]' => q{'{hive}'},  jsonb => q{'{}'}, bigint => 1, integer => 1, boolean => 'false',
    mcp_ref    => q{'mcp:dataset:(trino,lake,hive.sales.orders)'},
);

my $functions = $node->json(<<~'SQL');
    SELECT json_agg(json_build_object('name', proname, 'required', pronargs - pronargdefaults, 'arguments', ARRAY(
               SELECT json_build_object('name', proargnames[n], 'type', type::regtype::text)
               FROM unnest(proargtypes::oid[]) WITH ORDINALITY AS a (type, n))) ORDER BY proname)
    FROM pg_proc p JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e')
    WHERE pronamespace = 'public'::regnamespace AND (proname LIKE 'catalog%' OR proargnames IS NOT NULL)
    SQL

# Returns a call in which one argument has the given SQL expression as its value.
sub call_with {
    my ($function, $tested, $value) = @_;
    my @others = grep { $_ != $tested } @{ $function->{arguments} }[ 0 .. $function->{required} - 1 ];
    my @given  = map {
        qq{"$_->{name}" => } . ($valid{"$function->{name} $_->{name}"} // $valid{ $_->{name} } // $valid{ $_->{type} } // 'NULL')
    } @others;

    # catalog_browse takes a path only with a connection, which is optional.
    push @given, q{connection => 'lake'} if "$function->{name} $tested->{name}" eq 'catalog_browse path';
    return "SELECT $function->{name}(" . join(', ', @given, qq{"$tested->{name}" => $value}) . ')';
}

# Each case is a statement, the error that it must raise, and the test's name.
my @cases;
for my $function (@$functions) {
    for my $argument (grep { $_->{type} =~ /^(text|json|character)/ } @{ $function->{arguments} }) {
        my ($name, $type) = @$argument{qw(name type)};
        my $limit = first { $_->{type} eq $type && allows($_->{names}, $name) && allows($_->{functions}, $function->{name}) } @stated;
        ok($limit, "$function->{name}: the manual has a limit for $name") or next;

        # The JSON is stored in a few kilobytes, and is too large only as printed.
        my %too_long = (
            text     => "repeat('x', $limit->{bytes} + 1)",
            'text[]' => "array_fill(repeat('x', 1024), ARRAY[$limit->{bytes} / 1024 + 1])",
            jsonb    => "jsonb_build_object('a', ('[' || repeat('1e131000,', $limit->{bytes} / 131000) || '1e131000]')::jsonb)");
        push @cases, [ call_with($function, $argument, $too_long{$type}),
            qr/^54000 "$name" is too long: .* the limit is $limit->{bytes}$/, "$function->{name}: $name is limited in size" ];
        next if $type ne 'jsonb';
        push @cases, [ call_with($function, $argument, qq{(repeat('{"a":', $limit->{levels}) || '{}' || repeat('}', $limit->{levels}))::jsonb}),
            qr/^54000 "$name" is nested too deeply: .* the limit is $limit->{levels}$/, "$function->{name}: $name is limited in depth" ];
    }
}
cmp_ok(scalar @cases, '>', 100, 'the arguments are found');

$node->query(<<~'SQL');
    CREATE FUNCTION failure(statement text) RETURNS text LANGUAGE plpgsql AS $$
    BEGIN
        EXECUTE statement;
        RAISE 'it succeeded';
    EXCEPTION WHEN OTHERS THEN
        RETURN SQLSTATE || ' ' || left(SQLERRM, 300);
    END $$
    SQL
my $errors = $node->json('SELECT json_agg(failure(statement)) FROM jsonb_array_elements_text($1) AS statement', [ map { $_->[0] } @cases ]);
like($errors->[$_], $cases[$_][1], $cases[$_][2]) for 0 .. $#cases;

$node->verify_and_stop;
done_testing();
