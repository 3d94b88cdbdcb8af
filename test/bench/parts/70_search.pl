# Benchmarks search against a GIN index and against Lucene, and measures how it scales to ten times the datasets.
package Search;

use strict;
use warnings;

use IPC::Open2 qw(open2);
use List::Util qw(sum);

use Bench  qw(@PSQL output_of psql timed_psql expect medians compare limit);
use Estate qw($DATASETS $files new_catalog);

my @CLASSES        = qw(common rare several);
my $WARMING_PASSES = 30;
my $QUEUED         = 1000;

# The queries by class.  The class "mix" holds those of all three classes.
my %queries;

sub read_queries {
    %queries = ();
    for (split /\n/, output_of(qw(node test/node/bench-search.mjs queries))) {
        my ($class, $query) = split /\t/;
        push @{ $queries{$_} }, $query for $class, 'mix';
    }
    return;
}

sub register_datasets {
    my ($from, $to) = @_;
    output_of('bash', '-o', 'pipefail', '-c', 'node test/node/bench-search.mjs estate "$1" "$2" | "${@:3}"', 'bash', $from, $to, @PSQL);
    expect('SELECT count(*) FROM catalog_store.dataset', $to);
    return;
}

# Returns one statement for each query of the class.
sub calls {
    my ($function, $class) = @_;
    return map { "SELECT $function('$_')" } @{ $queries{$class} };
}

# Returns the mean time of a search as psql measures it, in a session that has already run each query once.
# The @setup steps run first.
sub mean_ms {
    my ($class, @setup) = @_;
    my @calls = calls('catalog_search', $class);
    return timed_psql(@setup, @calls, '\timing on', (@calls) x 3) / (3 * @calls);
}

# The same for the GIN baseline.  It has no cache of its own in the session, so one query is enough to warm it up.
sub gin_ms {
    my ($class) = @_;
    my @calls = calls('gin_search', $class);
    return timed_psql($calls[0], '\timing on', @calls) / @calls;
}

# Returns the mean time of the first search in a new session, over five queries.
sub first_query_ms {
    my ($function, $class) = @_;
    my @calls = (calls($function, $class))[ 0 .. 4 ];
    return sum(map { timed_psql('\timing on', $_) } @calls) / @calls;
}

# Returns the total number of matches of the class's queries.
sub matches {
    my ($function, $class) = @_;
    return sum split /\n/, psql(map { "$_ -> 'total'" } calls($function, $class));
}

sub build_ms {
    my $ms = timed_psql('\timing on', 'SELECT catalog_reindex()');
    psql('VACUUM catalog_store.search_page, catalog_store.search_queue');
    return $ms;
}

sub index_bytes {
    return psql(q{SELECT catalog_health() #> '{search_index,bytes}'});
}

# Starts LuceneSearch.java on the same datasets.  Returns the milliseconds that it took to build its index, the
# index's bytes, and a function that runs a class of queries and returns their mean time and total matches.
sub start_lucene {
    psql("\\copy (SELECT schema, type, tag, ref, prior, name, description, body FROM flat ORDER BY id) TO '$files/flat'");
    my $jars = join ':', map { glob "/usr/share/java/lucene-$_-8*.jar" } qw(core analyzers-common facet queries);
    open2(my $from, my $to, 'java', '-cp', $jars, 'test/bench/search/LuceneSearch.java', "$files/flat", "$files/lucene");
    my $answer = sub { return split ' ', <$from> // die "Lucene has stopped\n" };
    my $search = sub {
        my ($class) = @_;
        print {$to} join("\t", @{ $queries{$class} }), "\n";
        return $answer->();
    };
    my @built = $answer->();
    $search->('mix') for 1 .. $WARMING_PASSES;
    return (@built, $search);
}

sub compare_with_baselines {
    psql('test/bench/search/gin.sql', 'VACUUM ANALYZE', 'CHECKPOINT');
    my ($lucene_build_ms, $lucene_bytes, $lucene) = start_lucene();

    # The baselines must agree.  Our search finds a few more, because it also matches words inside names.
    my ($ours, $gin, $theirs) = (matches('catalog_search', 'mix'), matches('gin_search', 'mix'), ($lucene->('mix'))[1]);
    die "the matches differ: $ours here, $gin by GIN, $theirs by Lucene\n" if $gin != $theirs || $ours < $gin || $ours > 1.2 * $gin;

    my %ms = medians(
        sub {
            return (first => first_query_ms('catalog_search', 'several'), first_gin => first_query_ms('gin_search', 'several'),
                map { ("ours $_" => mean_ms($_), "gin $_" => gin_ms($_), "lucene $_" => ($lucene->($_))[0]) } @CLASSES);
        }
    );
    for my $who (qw(ours gin lucene)) {
        $ms{$who} = sum(@ms{ map { "$who $_" } @CLASSES }) / @CLASSES;
    }
    compare('Search, mean of the mix / GIN',    $ms{ours}, $ms{gin},    0.166);
    compare('Search, mean of the mix / Lucene', $ms{ours}, $ms{lucene}, 2);
    compare("Search, $_ words / Lucene", $ms{"ours $_"}, $ms{"lucene $_"}, $_ eq 'rare' ? 1 : undef) for @CLASSES;
    compare('Search, first of a connection / GIN', $ms{first}, $ms{first_gin});
    compare('Building the index / Lucene',         build_ms(), $lucene_build_ms);
    limit('Size of the index, within twice that of Lucene', index_bytes() / 1e6, sprintf('%.0f', 2 * $lucene_bytes / 1e6), 'MB');
    return;
}

# Compares the searches of a role that is granted 1% of the datasets with those of an administrator.
sub with_few_grants {
    psql(
        'CREATE ROLE searcher', q{SELECT catalog_set_persona('searchers', '{searcher}', '{estate}')},
        q{SELECT catalog_alter_connection('estate', '{"governed": true}')},
        q{SELECT count(catalog_grant(ref, 'searcher', 'discover')) FROM catalog_store.dataset WHERE id % 100 = 0}
    );
    expect(q{SET ROLE searcher; SELECT catalog_search('', '{"entity": "dataset"}') -> 'total'}, $DATASETS / 100);
    my %ms = medians(sub { return (granted => mean_ms('mix', 'SET ROLE searcher'), all => mean_ms('mix')) });
    compare('Search, with 1% granted / administrator', $ms{granted}, $ms{all}, 1.5);
    return;
}

# Compares searches while changes wait in the index's queue with searches after the queue has been merged.
sub with_queue {
    my $round = 0;
    my %ms    = medians(
        sub {
            $round++;
            psql('CALL catalog_run_due()');
            my @merged = (merged => mean_ms('mix'), first_merged => first_query_ms('catalog_search', 'several'));
            psql('SET synchronous_commit = off', <<~"SQL");
                DO \$\$ BEGIN FOR n IN 1 .. $QUEUED LOOP
                    PERFORM catalog_apply(ref, '{"change_type": "update_description", "detail": "round $round"}')
                    FROM catalog_store.dataset WHERE id = n * 97;
                    COMMIT;
                END LOOP; END \$\$
                SQL
            expect(q{SELECT catalog_health() #> '{search_index,queued}'}, $QUEUED);
            return (@merged, queued => mean_ms('mix'), first_queued => first_query_ms('catalog_search', 'several'));
        }
    );
    compare('Search, with 1,000 changes queued / none',         $ms{queued},       $ms{merged}, 1.5);
    compare('Search, first of a connection with those / none', $ms{first_queued}, $ms{first_merged});
    return;
}

sub search {
    read_queries();
    new_catalog('registered', q{'{}'});
    register_datasets(0, $DATASETS);
    psql('test/bench/search/curate.sql');
    build_ms();
    compare_with_baselines();
    with_few_grants();
    with_queue();
    return;
}

# Returns how many bytes of private memory a new session gains by running all the queries.
sub session_bytes {
    my $memory = q{SELECT 'memory ' || substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')};
    my ($before, $after) = psql(q{LOAD 'catalog'}, $memory, calls('catalog_search', 'mix'), $memory) =~ /^memory (\d+)/mg;
    return 1024 * ($after - $before);
}

# Rebuilds the index, and returns all measurements for the datasets that the catalog holds at this point.  The first
# build also deletes the many small segments of the registrations, and runs beside their autovacuum.  Later ones do not.
sub figures {
    my $build_ms = build_ms();
    psql('VACUUM');
    my %later = medians(sub { return (rebuild => build_ms()) });
    return { %later, build => $build_ms, memory => session_bytes(), bytes => index_bytes(), matches => matches('catalog_search', 'mix'),
        medians(sub { return (first => first_query_ms('catalog_search', 'several'), map { $_ => mean_ms($_) } 'mix', @CLASSES) }) };
}

# Compares 1,000,000 datasets with 100,000.  Time should grow no faster than the number of matches.
sub million {
    read_queries();
    new_catalog('registered', q{'{}'});
    register_datasets(0, $DATASETS);
    my $small = figures();
    register_datasets($DATASETS, 10 * $DATASETS);
    my $large  = figures();
    my $growth = sprintf '%.1f', $large->{matches} / $small->{matches};

    compare('Search of 1,000,000 datasets, the mix / of 100,000', $large->{mix}, $small->{mix}, $growth);
    compare("Search of 1,000,000 datasets, $_ words / of 100,000", $large->{$_}, $small->{$_}) for @CLASSES;
    compare('Search of 1,000,000 datasets, first of a connection / of 100,000', $large->{first}, $small->{first}, $growth);
    compare('Building the index of 1,000,000 datasets / of 100,000', $large->{build}, $small->{build}, 11);
    compare('Building it again, after a vacuum / of 100,000',        $large->{rebuild}, $small->{rebuild}, 11);
    limit('Memory of a session after the mix, 1,000,000 datasets', $large->{memory} / 1e6, sprintf('%.0f', $growth * $small->{memory} / 1e6), 'MB');
    limit('Size of the index, 1,000,000 datasets', $large->{bytes} / 1e6, sprintf('%.0f', 1.1 * $growth * $small->{bytes} / 1e6), 'MB');
    return;
}

return (search => \&search, search_million => \&million);
