package Workload;

# A background load for the tests of crashes, failover, a full disk and memory growth.  Four sessions scan, apply,
# import and reindex in a loop (see workload.sql).  Afterwards, lost_nothing() checks what they left behind.

use strict;
use warnings;

use Carp qw(croak);
use CatalogTest;
use DataHubMock;
use File::Temp;
use IPC::Run                ();
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

our $SETTINGS = "catalog.index_reconcile_interval = 1s\nclient_min_messages = warning\nlog_min_error_statement = panic";

sub new {
    my ($class, $node) = @_;
    my $hub = DataHubMock->new(50);
    $node->query(slurp_file('test/lib/workload.sql'));
    my %statements = (
        apply  => 'SELECT describe_trio()',
        scan   => 'CALL churn()',
        import => q{SELECT import_or_undo('} . $hub->url . q{') ->> 'import_id'},
        index  => 'SELECT catalog_reindex() IS NOT NULL FROM pg_sleep(0.3)',
    );
    return bless { node => $node, hub => $hub, statements => \%statements, folder => File::Temp->newdir, acknowledged => {} }, $class;
}

# Returns each session's statement, by name.  A caller may add more before start().
sub statements {
    my ($self) = @_;
    return $self->{statements};
}

# Switches to another node, after a failover.
sub move_to {
    my ($self, $node) = @_;
    $self->{node} = $node;
    return;
}

# Starts the sessions, and returns once an apply has committed.  Each session ends at its first error.
sub start {
    my ($self) = @_;
    while (my ($name, $sql) = each %{ $self->{statements} }) {
        $self->{sessions}{$name} = IPC::Run::start(
            [ qw(psql -XqAt -d), $self->{node}->connstr('postgres') . " application_name=workload-$name", '-f', $self->_script($name, $sql) ],
            '>', "$self->{folder}/$name.out", '2>', "$self->{folder}/$name.errors");
    }
    CatalogTest::comes_true(sub { -s "$self->{folder}/apply.out" }) or croak 'no apply was acknowledged: ' . $self->errors;
    return;
}

sub _script {
    my ($self, $name, $sql) = @_;
    my $path = "$self->{folder}/$name.sql";
    PostgreSQL::Test::Utils::append_to_file($path, "$sql \\watch 0.02\n") if !-e $path;
    return $path;
}

sub errors {
    my ($self) = @_;
    return join '', map { slurp_file($_) } glob "$self->{folder}/*.errors";
}

# Stops the sessions, and returns the errors that they had reported before that.
sub stop {
    my ($self) = @_;
    my $errors = $self->errors;
    $_->kill_kill for values %{ delete $self->{sessions} };
    push @{ $self->{acknowledged}{$_} }, slurp_file("$self->{folder}/$_.out") =~ /^(\d+)\n/mg for qw(apply import);
    $self->{node}->await(q{SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name LIKE 'workload-%')});
    return $errors;
}

# Returns the ids that the server returned to the session 'apply' (changesets) or 'import' (imports).
# Each stands for a committed write, which must survive.
sub acknowledged {
    my ($self, $name) = @_;
    return @{ $self->{acknowledged}{$name} };
}

# Tests that every acknowledged write is still there, that no scan, apply or import is stored in part, and that the
# event log, the search index and catalog_verify() agree.
sub lost_nothing {
    my ($self, $title) = @_;
    my $found = $self->{node}->json(<<~'SQL', map { '{' . join(',', $self->acknowledged($_)) . '}' } qw(apply import));
        SELECT jsonb_build_object(
            'lost', ARRAY(SELECT id FROM unnest($1::bigint[]) AS id
                          EXCEPT SELECT changeset_id FROM catalog.changes JOIN catalog_store.feed USING (changeset_id)
                          WHERE changeset_id = ANY ($1::bigint[]) GROUP BY 1 HAVING count(*) = 3),
            'lost_imports', ARRAY(SELECT unnest($2::bigint[]) EXCEPT SELECT id FROM catalog.imports WHERE status = 'succeeded'),
            'consistent_groups', (SELECT count(*) FROM (SELECT FROM churned GROUP BY n % 25, name HAVING count(*) = 4) AS four),
            'words', count(DISTINCT description),
            'hits', catalog_search(min(description)) -> 'total',
            'imported', (SELECT count(description) % 500 FROM catalog.columns WHERE mcp_ref_connection(dataset) = 'lake'),
            'unmatched_events', ARRAY(SELECT u FROM unmatched_event u),
            'problems', ARRAY(SELECT v FROM catalog_verify() v))
        FROM catalog.datasets WHERE connection = 'trio'
        SQL
    return is_deeply($found, { lost => [], lost_imports => [], consistent_groups => 25, words => 1, hits => 3, imported => 0, unmatched_events => [], problems => [] }, $title);
}

1;
