package TrinoServer;

# A client for the real Trino that tools/trino-up started.  TRINO_URL is its address, and TRINO_DIR its folder.

use strict;
use warnings;

use Carp qw(croak);
use HTTP::Tiny;
use JSON::PP;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $json = JSON::PP->new->utf8;

sub new {
    my ($class) = @_;
    my $url = $ENV{TRINO_URL} or croak 'TRINO_URL is not set: run this with tools/test';
    return bless { url => $url, http => HTTP::Tiny->new(no_proxy => ['127.0.0.1'], timeout => 120) }, $class;
}

# Like new, for a test file that needs a Trino started with TRINO_EXTRAS.  Without one, it skips the file, or dies in CI.
sub with_extras {
    my ($class) = @_;
    if (!$ENV{TRINO_DIR} || !-d "$ENV{TRINO_DIR}/extras") {
        my $reason = 'TRINO_DIR is not the folder of a Trino started with TRINO_EXTRAS=1';
        croak $reason if $ENV{CI};
        plan skip_all => $reason;
    }
    return $class->new;
}

# Returns a client that acts as the administrator of a catalog that has sql-standard security.
sub as_admin_of {
    my ($self, $catalog) = @_;
    return bless { %$self, headers => { 'X-Trino-User' => 'admin', 'X-Trino-Role' => "$catalog=ROLE{admin}" } }, ref $self;
}

sub url {
    my ($self) = @_;
    return $self->{url};
}

sub file {
    my ($self, $name) = @_;
    return "$ENV{TRINO_DIR}/$name";
}

# Returns the content of a file that TRINO_EXTRAS adds, such as "password".
sub extra {
    my ($self, $name) = @_;
    return slurp_file($self->file("extras/$name")) =~ s/\n\z//r;
}

# Starts the PostgreSQL server behind the catalog "legacy", and returns its node.
sub start_legacy {
    my ($self) = @_;
    my $legacy = PostgreSQL::Test::Cluster->new('legacy', port => $self->extra('legacy_port'));
    $legacy->init(extra => [qw(--username postgres)]);
    $legacy->append_conf('postgresql.conf', "listen_addresses = '127.0.0.1'");
    $legacy->start;
    return $legacy;
}

sub _page {
    my ($self, $method, $url, %body) = @_;
    my $response = $self->{http}->request($method, $url, { headers => { 'X-Trino-User' => 'test', %{ $self->{headers} // {} } }, %body });
    croak "Trino answered $response->{status}: $response->{content}" if !$response->{success};
    return $json->decode($response->{content});
}

# Runs the statements, and returns the rows of the last.
sub run {
    my ($self, @statements) = @_;
    my @rows;
    for my $sql (@statements) {
        utf8::encode(my $bytes = $sql);
        my $page = $self->_page(POST => "$self->{url}/v1/statement", content => $bytes);
        @rows = ();
        while ($page->{nextUri}) {
            $page = $self->_page(GET => $page->{nextUri});
            push @rows, @{ $page->{data} // [] };
        }
        croak "$sql: $page->{error}{message}" if $page->{error};
    }
    return \@rows;
}

# Drops and recreates each catalog.schema, to clear what an earlier run left in it.
sub fresh_schemas {
    my ($self, @schemas) = @_;
    return $self->run(map { ("DROP SCHEMA IF EXISTS $_ CASCADE", "CREATE SCHEMA $_") } @schemas);
}

# Returns a list of exclusions that limits a scan to the given catalogs and catalog.schemas.
sub all_but {
    my ($self, @kept) = @_;
    my %is_kept  = map { $_ => 1 } @kept;
    my %is_split = map { /^(\w+)[.]/ ? ($1 => 1) : () } @kept;
    my @parts    = grep { !$is_split{$_} } map { $_->[0] } @{ $self->run('SHOW CATALOGS') };
    for my $catalog (sort keys %is_split) {
        push @parts, map { "$catalog.$_->[0]" } @{ $self->run("SHOW SCHEMAS FROM $catalog") };
    }
    return join ', ', grep { !$is_kept{$_} && !/^system$|[.]information_schema$/ } @parts;
}

# Returns the statements of a user that are still in Trino's history, oldest first, each as [text, state, error].
sub queries_of {
    my ($self, $user) = @_;
    return $self->run(qq{SELECT query, state, error_code FROM system.runtime.queries WHERE "user" = '$user' ORDER BY query_id});
}

1;
