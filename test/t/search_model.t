# Compares catalog_search with the naive search in SearchModel.pm, through seeded random changes, rollbacks,
# merges and rebuilds.  All steps run in one session, so that its cache of the index is tested too.

use strict;
use warnings;

use CatalogTest;
use JSON::PP   qw(decode_json);
use List::Util qw(all uniq);
use SearchModel;
use Storable qw(dclone);
use Test::More;

my $STEPS   = 250;
my @WORDS   = qw(order orders item items region store stores plan ticket tickets border storefront backorder reorders);
my @SCHEMAS = qw(north south east);
my @TAGS    = qw(gold plan red);

srand($ENV{SEED} // 7);
my $model = { datasets => {}, synonym => 'ticket', granted => {} };
my (@script, @expected);

sub pick {
    my @choices = @_;
    return $choices[ rand @choices ];
}

sub words {
    my ($most) = @_;
    return map { pick(@WORDS) } 0 .. rand $most;
}

# Appends a statement to the script, which runs once it is complete.
sub run {
    my ($sql, @values) = @_;
    push @script, CatalogTest::bound($sql, @values) . ';';
    return;
}

sub any_dataset { return $model->{datasets}{ pick(sort keys %{ $model->{datasets} }) } }

sub ref_of {
    my ($dataset) = @_;
    return "mcp:dataset:(registered,lake,db.$dataset->{schema}.$dataset->{name})";
}

# Registers these datasets with new random comments and columns.
sub declare {
    my @datasets = @_;
    @$_{qw(comment columns removed)} = (join(' ', words(6)), [ uniq map { join '_', words(2) } 0 .. rand 4 ], 0) for @datasets;
    return run('SELECT FROM catalog_register($1, $2)', 'lake', [
        map { +{ path => [ 'db', @$_{qw(schema name)} ], comment => $_->{comment}, columns => [ map { +{ name => $_, type => 'int' } } @{ $_->{columns} } ] } } @datasets ]);
}

sub create {
    my ($count) = @_;
    my $first = keys %{ $model->{datasets} };
    my @new = map { +{ name => join('_', words(2), $first + $_), schema => pick(@SCHEMAS), tags => {} } } 1 .. $count;
    $model->{datasets}{ $_->{name} } = $_ for @new;
    return declare(@new);
}

sub apply {
    my ($dataset, $change_type, $detail) = @_;
    return run('SELECT FROM catalog_apply($1, $2)', ref_of($dataset), { change_type => $change_type, detail => $detail });
}

sub toggle_grant {
    my $key = pick(@SCHEMAS, any_dataset()->{name}, any_dataset()->{name});
    my $ref = $model->{datasets}{$key} ? ref_of($model->{datasets}{$key}) : "mcp:space:(registered,lake,db.$key)";
    return run(($model->{granted}{$key} ^= 1) ? q{SELECT FROM catalog_grant($1, 'reader', 'discover')} : q{SELECT FROM catalog_revoke($1, 'reader')}, $ref);
}

my @CHANGES = (
    sub { create(1 + rand 20) },
    sub { declare(any_dataset()) },
    sub { my $dataset = any_dataset(); apply($dataset, update_description => $dataset->{description} = join ' ', words(5)) },
    sub { my ($dataset, $tag) = (any_dataset(), pick(@TAGS)); apply($dataset, delete $dataset->{tags}{$tag} ? 'remove_tag' : ($dataset->{tags}{$tag} = 'add_tag'), $tag) },
    sub { my $dataset = any_dataset(); apply($dataset, ($dataset->{has_term} ^= 1) ? 'add_glossary_term' : 'remove_glossary_term', 'metric') },
    sub { my $dataset = any_dataset(); $dataset->{removed}++ or run('SELECT FROM catalog_unregister($1)', ref_of($dataset)) },
    sub { rand() < 0.7 or run('SELECT FROM catalog_define($1, $2)', 'glossary_term', { ref => 'mcp:glossary_term:metric', synonyms => [ $model->{synonym} = pick(@WORDS) ] }) },
    \&toggle_grant,
);

# Counts values as a facet does.
sub tally {
    my @values = @_;
    my %count;
    $count{$_}++ for @values;
    return [ map { +{ value => $_, count => $count{$_} } } sort { $count{$b} <=> $count{$a} || $a cmp $b } keys %count ];
}

# Appends a random search to the script, and the answer of the model to @expected.
sub search {
    my ($query, $is_reader, $removed) = (join(' ', uniq words(3)), rand() < 0.4, rand() < 0.2);
    my $schema = rand() < 0.3 ? pick(@SCHEMAS) : undef;
    my @seen = grep { ($removed || !$_->{removed}) && (!$is_reader || $model->{granted}{ $_->{schema} } || $model->{granted}{ $_->{name} }) }
      values %{ $model->{datasets} };
    my $factors = SearchModel::text_factors(\@seen, [ [ 'metric', $model->{synonym} ], map { [$_] } @TAGS ], $model->{synonym}, $query);
    my @hits = grep { $factors->{ $_->{name} } && (!$schema || $_->{schema} eq $schema) } @seen;

    push @expected, { query => $query, factors => { map { $_->{name} => $factors->{ $_->{name} } } @hits },
        facets => [ tally(map { $_->{schema} } @hits), tally(map { keys %{ $_->{tags} } } @hits) ] };
    run('SET ROLE reader') if $is_reader;
    run('SELECT pg_temp.answer($1, $2)', $query, { entity => 'dataset', schema => $schema, removed => $removed ? \1 : \0 });
    return run('RESET ROLE');
}

# Makes changes and searches in a transaction that is rolled back.
sub rolled_back {
    my $before = dclone($model);
    run('BEGIN');
    pick(@CHANGES)->() for 0 .. rand 3;
    run('SELECT FROM catalog_reindex()') if rand() < 0.2;
    search();
    $model = $before;
    return run('ROLLBACK');
}

create(150);
for my $step (1 .. $STEPS) {
    my $dice = rand;
    $dice < 0.1 ? rolled_back() : $dice < 0.2 ? run('CALL catalog_run_due()') : $dice < 0.21 ? run('SELECT FROM catalog_reindex()') : pick(@CHANGES)->();
    create(1000) if $step == $STEPS - 25;
    search()     if rand() < 0.7;
}

my $node = CatalogTest->launch('main');
$node->query(<<~'SQL', \@TAGS);
    CREATE ROLE reader;
    SELECT catalog_add_connection('lake', 'registered', '{"governed": true}'), catalog_set_persona('readers', '{reader}', '{lake}');
    SELECT catalog_define('glossary_term', '{"name": "metric", "synonyms": ["ticket"]}');
    SELECT catalog_define('tag', jsonb_build_object('name', tag)) FROM jsonb_array_elements($1) AS tag;
    SQL
my @answers = map { decode_json($_) } grep { length } split /\n/, $node->query(join "\n", <<~'SQL', @script);
    CREATE FUNCTION pg_temp.answer(query text, filters jsonb) RETURNS jsonb LANGUAGE sql RETURN (
        SELECT answer - 'results' || jsonb_build_object(
            'hits', (SELECT coalesce(jsonb_agg(jsonb_build_array(hit -> 'name', hit #> '{factors,text}', hit -> 'score')), '[]')
                     FROM jsonb_array_elements(answer -> 'results') hit),
            'page_agrees', catalog_search(query, filters, 3, 4) -> 'results' = jsonb_path_query_array(answer, '$.results[4 to 6]'))
        FROM catalog_search(query, filters, 1000) answer);
    SQL

is(scalar @answers, scalar @expected, 'every search gave an answer');
cmp_ok(scalar(grep { %{ $_->{factors} } } @expected), '>', @expected / 2, 'most searches have hits');
for my $at (0 .. $#expected) {
    my ($got, $wanted, $factors) = ($answers[$at], $expected[$at], $expected[$at]{factors});
    my @hits = @{ $got->{hits} };
    if (!%$factors) {
        ok($got->{total} == 0 || $got->{fallback}, "$at: nothing has all of $wanted->{query}");
        next;
    }
    is_deeply(
        [   @$got{qw(total fallback)}, [ @{ $got->{facets} }{qw(schema tags)} ], scalar(uniq map { $_->[0] } @hits),
            [ grep { abs($_->[1] - ($factors->{ $_->[0] } // -1)) > 0.0001 } @hits ],
            $got->{page_agrees} && all { $hits[ $_ - 1 ][2] >= $hits[$_][2] } 1 .. $#hits
        ],
        [ scalar keys %$factors, undef, $wanted->{facets}, List::Util::min(1000, scalar keys %$factors), [], 1 ],
        "$at: $wanted->{query}"
    ) or last;
}

$node->verify_and_stop;
done_testing();
