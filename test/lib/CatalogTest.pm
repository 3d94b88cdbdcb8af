package CatalogTest;

# A PostgreSQL test node with the extension installed, and shortcuts for the calls that most tests make.

use strict;
use warnings;
use parent -norequire, 'PostgreSQL::Test::Cluster';

use Carp qw(croak);
use IPC::Run ();
use JSON::PP;
use PostgreSQL::Test::Cluster;
use Test::More;
use Time::HiRes qw(sleep time);

my $json = JSON::PP->new->utf8->canonical->allow_nonref;

# Creates and starts a node, and creates the extension in its database "postgres".
# Options: preload (the value of shared_preload_libraries), conf (more settings), init (arguments for init).
sub launch {
    my ($class, $name, %options) = @_;
    my $node = bless PostgreSQL::Test::Cluster->new($name), $class;
    $node->init(extra => [qw(--encoding UTF8 --locale C.UTF-8 --username postgres)], %{ $options{init} // {} });
    $ENV{PGUSER} = 'postgres';    ## no critic (RequireLocalizedPunctuationVars)
    $node->append_conf('postgresql.conf', "log_statement = none");
    $node->append_conf('postgresql.conf', "shared_preload_libraries = '$options{preload}'") if $options{preload};
    $node->append_conf('postgresql.conf', $options{conf}) if $options{conf};
    $node->start;
    $node->query('CREATE EXTENSION catalog');
    return $node;
}

# Starts a streaming standby of this node, and returns it once it has caught up.
# This node must have been launched with init => { allows_streaming => 1 }.
# Options: conf (more settings).
sub standby {
    my ($self, %options) = @_;
    my $standby = bless PostgreSQL::Test::Cluster->new('standby'), ref $self;
    $self->backup('base');
    $standby->init_from_backup($self, 'base', has_streaming => 1);
    $standby->append_conf('postgresql.conf', $options{conf}) if $options{conf};
    $standby->start;
    $self->wait_for_catchup($standby);
    return $standby;
}

# Quotes a value as an SQL literal.  A hash or an array is encoded as JSON first.
sub literal {
    my ($value) = @_;
    return 'NULL' if !defined $value;
    my $text = ref $value ? $json->encode($value) : $value;
    utf8::encode($text) if !ref $value && utf8::is_utf8($text);
    $text =~ s/'/''/g;
    return "'$text'";
}

# Returns the statement with $1, $2 and so on replaced by the values as literals.
sub bound {
    my ($sql, @values) = @_;
    utf8::encode($sql) if utf8::is_utf8($sql);
    $sql =~ s/\$(\d+)/literal($values[$1 - 1])/ge if @values;
    return $sql;
}

# Runs SQL and returns the output of psql -At, or dies on an error.  $1, $2 and so on stand for the values.
sub query {
    my ($self, $sql, @values) = @_;
    return $self->safe_psql('postgres', bound($sql, @values));
}

# Runs a query that returns one JSON value, and returns it decoded, or undef for NULL.
sub json {
    my ($self, $sql, @values) = @_;
    my $text = $self->query($sql, @values);
    return $text eq '' ? undef : $json->decode($text);
}

# Runs a statement and returns its error as "SQLSTATE: message" with the detail and hint, or '' if it succeeds.
sub error {
    my ($self, $sql, @values) = @_;
    my (undef, undef, $stderr) =
      $self->psql('postgres', bound($sql, @values), extra_params => [qw(-v VERBOSITY=verbose)]);
    return $stderr =~ /ERROR:\s+(.*)/s ? $1 : '';
}

# Runs each script in its own session, all at once, and returns what they wrote to stderr.
sub together {
    my ($self, @scripts) = @_;
    my @errors   = ('') x @scripts;
    my @sessions = map {
        IPC::Run::start([ qw(psql -XqAt -o /dev/null -d), $self->connstr('postgres') ], \$scripts[$_], '2>', \$errors[$_], IPC::Run::timeout(180))
    } 0 .. $#scripts;
    $_->pump_nb for @sessions;
    $_->finish  for @sessions;
    return join '', @errors;
}

# Starts the statement in the background.  Returns its IPC::Run session, which the caller must finish, and a
# reference to the text that it prints.
sub start_query {
    my ($self, $sql) = @_;
    my $session = IPC::Run::start([ qw(psql -XqAt -v VERBOSITY=verbose -d), $self->connstr('postgres'), '-c', $sql ],
        \undef, '>&', \my $output, IPC::Run::timeout(180));
    return ($session, \$output);
}

# Runs the statement in a transaction that stays open, with its locks.  Returns a function that rolls it back.
sub hold {
    my ($self, $sql) = @_;
    my ($input, $output) = ("BEGIN; $sql; SELECT 'held';\n", '');
    my $session = IPC::Run::start([ qw(psql -XqAt -v ON_ERROR_STOP=1 -d), $self->connstr('postgres') ], \$input, \$output, IPC::Run::timeout(600));
    $session->pump until $output =~ /held/;
    return sub { $input .= "ROLLBACK;\n"; $session->finish };
}

# Adds a connection.
sub add {
    my ($self, $name, $kind, $options, $secrets) = @_;
    return $self->json('SELECT catalog_add_connection($1, $2, $3, $4)', $name, $kind, $options // {}, $secrets // {});
}

# Changes a connection's options.
sub alter {
    my ($self, $name, $options) = @_;
    return $self->query('SELECT catalog_alter_connection($1, $2)', $name, $options);
}

# Drops and purges the connections.
sub forget {
    my ($self, @names) = @_;
    $self->query('SELECT catalog_drop_connection($1); SELECT catalog_purge($1)', $_) for @names;
    return;
}

# Replaces a connection's exclusions with this list, or with none if it is undefined.
sub exclude {
    my ($self, $name, $list) = @_;
    return $self->query('SELECT catalog_update_settings($1)', { exclusions => { $name => $list } });
}

sub register {
    my ($self, $name, $tables) = @_;
    return $self->query('SELECT catalog_register($1, $2)', $name, $tables);
}

# Scans a connection in the foreground, and returns its row of catalog.scans as a hash.
sub scan {
    my ($self, $name) = @_;
    return $self->json('SET client_min_messages = warning; SELECT to_jsonb(s) FROM catalog_scan($1) s', $name);
}

sub fetch {
    my ($self, $ref) = @_;
    return $self->json('SELECT catalog_fetch($1)', $ref);
}

# Returns the sorted dotted paths of a connection's datasets, without the removed ones.
sub datasets {
    my ($self, $name) = @_;
    return $self->json(<<~'SQL', $name);
        SELECT to_jsonb(ARRAY(SELECT array_to_string(path, '.') COLLATE "C" FROM catalog.datasets
                              WHERE connection = $1 AND NOT removed ORDER BY 1))
        SQL
}

# Polls the function until it returns true, for at most 90 seconds.  Returns whether it did.
sub comes_true {
    my ($condition) = @_;
    my $deadline = time + 90;
    until ($condition->()) {
        return 0 if time > $deadline;
        sleep 0.05;
    }
    return 1;
}

# Waits until the query returns true, and dies if it never does.
sub await {
    my ($self, $sql, @values) = @_;
    return comes_true(sub { ($self->psql('postgres', bound($sql, @values)))[1] eq 't' }) || croak "timed out waiting for: $sql";
}

sub postmaster {
    my ($self) = @_;
    return $self->{_pid};
}

# Kills this node's postmaster, if it still runs, and all its children with SIGKILL.  Returns when they are gone.
sub kill_all_processes {
    my ($self) = @_;
    my $pid = $self->postmaster;
    kill STOP => $pid;
    my @processes = ($pid, split ' ', eval { PostgreSQL::Test::Utils::slurp_file("/proc/$pid/task/$pid/children") } // '');
    kill KILL => @processes;
    sleep 0.02 while kill 0 => @processes;
    undef $self->{_pid};
    return;
}

# Checks the catalog's integrity, checks the server log for crashes and leaks, and stops the node.
# Call it at the end of a test file.
sub verify_and_stop {
    my ($self) = @_;
    is($self->query('SELECT * FROM catalog_verify()'), '', 'catalog_verify() finds nothing');
    unlike(PostgreSQL::Test::Utils::slurp_file($self->logfile),
        qr/terminated by signal (?:6|11)|TRAP:|WARNING:.*(?:leak|not closed|still active)/,
        'the server log shows no crash or leak');
    $self->stop;
    return;
}

1;
