package Workload;

# Sessions that scan, apply, import and index without pause, and the checks of what they left.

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

sub statements {
    my ($self) = @_;
    return $self->{statements};
}

# After a failover.
sub move_to {
    my ($self, $node) = @_;
    $self->{node} = $node;
    return;
}

# Each session ends at its first error.  This returns once an apply has been acknowledged.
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

# Returns the errors that the sessions had met by then.
sub stop {
    my ($self) = @_;
    my $errors = $self->errors;
    $_->kill_kill for values %{ delete $self->{sessions} };
    push @{ $self->{acknowledged}{$_} }, slurp_file("$self->{folder}/$_.out") =~ /^(\d+)\n/mg for qw(apply import);
    $self->{node}->await(q{SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name LIKE 'workload-%')});
    return $errors;
}

# The ids that the sessions were given, of 'apply' or 'import'.
sub acknowledged {
    my ($self, $name) = @_;
    return @{ $self->{acknowledged}{$name} };
}

sub lost_nothing {
    my ($self, $title) = @_;
    my $found = $self->{node}->json(<<~'SQL', map { '{' . join(',', $self->acknowledged($_)) . '}' } qw(apply import));
        SELECT jsonb_build_object(
            'lost', ARRAY(SELECT id FROM unnest($1::bigint[]) AS id
                          EXCEPT SELECT changeset_id FROM catalog.changes JOIN catalog_store.feed USING (changeset_id)
                          WHERE changeset_id = ANY ($1::bigint[]) GROUP BY 1 HAVING count(*) = 3),
            'lost_imports', ARRAY(SELECT unnest($2::bigint[]) EXCEPT SELECT id FROM catalog.imports WHERE status = 'succeeded'),
            'whole_fours', (SELECT count(*) FROM (SELECT FROM churned GROUP BY n % 25, name HAVING count(*) = 4) AS four),
            'words', count(DISTINCT description),
            'hits', catalog_search(min(description)) -> 'total',
            'imported', (SELECT count(description) % 500 FROM catalog.columns WHERE mcp_ref_connection(dataset) = 'lake'),
            'breaches', ARRAY(SELECT v FROM catalog_verify() v))
        FROM catalog.datasets WHERE connection = 'trio'
        SQL
    return is_deeply($found, { lost => [], lost_imports => [], whole_fours => 25, words => 1, hits => 3, imported => 0, breaches => [] }, $title);
}

1;
