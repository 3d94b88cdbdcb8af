# A role that makes the reads of ReadList.pm, through one psql session and one HTTP connection, and times them.
package Caller;

use strict;
use warnings;

use HTTP::Tiny;
use IPC::Open2  qw(open2);
use JSON::PP    qw(decode_json);
use Socket      qw(IPPROTO_TCP TCP_NODELAY);
use Time::HiRes qw(CLOCK_MONOTONIC clock_gettime);

use Bench    qw(@PSQL output_of);
use ReadList ();

# $url is the HTTP server's, and $token is one of the role's.
sub new {
    my ($class, $role, $url, $token) = @_;
    my %headers = (Authorization => "Bearer $token", 'Content-Type' => 'application/json', Accept => 'application/json, text/event-stream');
    my $self    = { role => $role, url => $url, http => HTTP::Tiny->new(http_proxy => undef, timeout => 150, default_headers => \%headers) };
    $self->{pid} = open2($self->{from}, $self->{to}, @PSQL, '--username', $role);
    return bless $self, $class;
}

sub finish {
    my ($self) = @_;
    close $self->{to};
    waitpid $self->{pid}, 0;
    return;
}

# Returns the reads that this role can make.
sub reads {
    my ($self)  = @_;
    my $samples = decode_json(output_of(@PSQL, '--username', $self->{role}, '--file', 'test/bench/flat/samples.sql'));
    return grep { $self->{role} eq 'keeper' || !$_->{admin} } ReadList::reads($samples);
}

sub _sql {
    my ($self, $statement) = @_;
    print { $self->{to} } "$statement;\n\\echo the end\n";
    my $answer = '';
    while (defined(my $line = readline $self->{from})) {
        return $answer if $line eq "the end\n";
        $answer .= $line;
    }
    die "this failed for $self->{role}: $statement\n";
}

sub _http {
    my ($self, $path, $body) = @_;
    my $response = $self->{http}->request($body ? 'POST' : 'GET', $self->{url} . $path, { content => $body });
    if (!$response->{success} || $response->{content} =~ /"isError": ?true/) {
        die "this failed for $self->{role}: $path @{[ $body // '' ]}\n$response->{content}\n";
    }

    # HTTP::Tiny writes a body apart from its headers, and TCP would hold the body back for 40 ms.
    setsockopt $self->{http}{handle}{fh}, IPPROTO_TCP, TCP_NODELAY, 1 if $self->{http}->connected;
    return $response->{content};
}

# An answer is empty if it is NULL or has no rows, or if it is JSON with lists at its top that are all empty.  An
# entity, which has a "ref", is never empty.
sub _is_empty {
    my ($read, $answer) = @_;
    return $answer !~ /\S/ if $read->{sql} || $answer !~ /^[[{]/;
    my $value = decode_json($answer);
    return !@{$value} if ref $value eq 'ARRAY';
    $value = $value->{result}{structuredContent} if $read->{path} eq '/mcp';
    my @lists = grep { ref eq 'ARRAY' } values %{$value};
    return !%{$value} || (@lists == 1 && !@{ $lists[0] } && !$value->{ref});
}

# Returns a function that makes the read once and returns its milliseconds.  It sets the answer's "bytes" in the read,
# and "found_nothing" if the answer is empty and should not be, because such a read would look fast.
sub timer_for {
    my ($self, $read) = @_;
    my $path = $read->{path};
    if ($read->{next_page}) {
        my $cursor = decode_json($self->_http($path))->{next_cursor};
        $path .= "&from_cursor=$cursor" if $cursor;
    }
    my $is_checked = $read->{empty};
    return sub {
        $self->_sql('BEGIN') if $read->{sql};
        my $start  = clock_gettime(CLOCK_MONOTONIC);
        my $answer = $read->{sql} ? $self->_sql($read->{sql}) : $self->_http($path, $read->{body});
        my $ms     = 1000 * (clock_gettime(CLOCK_MONOTONIC) - $start);
        $self->_sql('ROLLBACK') if $read->{sql};
        $read->{bytes}         = length $answer;
        $read->{found_nothing} = _is_empty($read, $answer) if !$is_checked++;
        return $ms;
    };
}

1;
