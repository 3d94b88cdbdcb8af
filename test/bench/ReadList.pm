# Turns flat/reads.txt into the list of reads that the benchmark "flat" times, and compares it with the public interface.
package ReadList;

use strict;
use warnings;

use Exporter qw(import);
use JSON::PP ();

our @EXPORT_OK = qw(reads unlisted_entries);

my $PAGE_SIZE = 20;
my $json      = JSON::PP->new->canonical;

sub _lines_of {
    my ($name) = @_;
    open my $file, '<', $name or die "cannot read $name: $!\n";
    chomp(my @lines = <$file>);
    close $file;
    return grep { /^[^#]/ } @lines;
}

# Splits a line into its text and its notes, such as (admin => 1, grows => 'a search').
sub _with_notes {
    my ($line) = @_;
    my ($text, @notes) = split / # /, $line;
    return ($text, map { /^(.*?): (.*)/ ? ($1, $2) : ($_, 1) } @notes);
}

# Returns a hash for each heading: its kind, name, notes and lines.
sub _sections {
    my @sections;
    for my $line (_lines_of('test/bench/flat/reads.txt')) {
        my ($text, %notes) = _with_notes($line);
        if (my ($kind, $name) = $text =~ /^\[(\w+) (.*)\]$/) {
            push @sections, { kind => $kind, name => $name, notes => \%notes, lines => [] };
        }
        else {
            push @{ $sections[-1]{lines} }, $line;
        }
    }
    return @sections;
}

sub _literal {
    my ($value) = @_;
    $value = '{' . join(',', @{$value}) . '}' if ref $value eq 'ARRAY';
    $value = $json->encode($value)            if ref $value eq 'HASH';
    return q{'} . $value =~ s/'/''/gr . q{'};
}

sub _view_reads {
    my ($view, $filters) = @_;
    my %equals = map { split /=/, $_, 2 } split /&/, $filters;
    my $order  = delete $equals{order};
    my $where  = join ' AND ', map { "$_ = " . _literal($equals{$_}) } sort keys %equals;
    my $sql    = join ' ', "SELECT * FROM $view", $where ? "WHERE $where" : (), $order ? 'ORDER BY ' . $order =~ tr/./ /r : ();
    my $path   = '/api/v1/views/' . $view =~ s/^catalog[.]//r . '?' . join '&', $filters || (), "limit=$PAGE_SIZE";
    return ({ via => 'SQL', sql => "$sql LIMIT $PAGE_SIZE" }, { via => 'HTTP', path => $path });
}

sub _function_reads {
    my ($function, $text) = @_;
    my $given     = $json->decode($text);
    my $arguments = join ', ', map { "$_ => " . _literal($given->{$_}) } sort keys %{$given};
    return (
        { via => 'SQL',  sql  => "SELECT * FROM $function($arguments)" },
        { via => 'HTTP', path => '/api/v1/rpc/' . $function =~ s/^catalog_//r, body => $text }
    );
}

sub _tool_read {
    my ($tool, $text) = @_;
    my $body = qq({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "$tool", "arguments": $text}});
    return { via => 'MCP', path => '/mcp', body => $body };
}

sub _reads_of_line {
    my ($section, $text) = @_;
    return { via => 'SQL', sql => $text }                 if $text =~ /^SELECT /;
    return _view_reads($section->{name}, substr $text, 1) if $section->{kind} eq 'view';
    return _function_reads($section->{name}, $text)       if $section->{kind} eq 'function';
    return _tool_read($section->{name}, $text)            if $section->{kind} eq 'tool';
    return { via => 'HTTP', path => $text };
}

# Replaces each <name> with its sample.  A reference may contain double quotes, which a line of JSON must escape.
sub _with_samples {
    my ($text, $samples) = @_;
    for my $name ($text =~ /<(\w+)>/g) {
        exists $samples->{$name} or die "samples.sql has no $name\n";
        my $value = $samples->{$name} // '';
        $value =~ s/"/\\"/g if $text =~ /^[{]/;
        $text  =~ s/<$name>/$value/;
    }
    return $text;
}

# Returns the reads for one caller, whose values of samples.sql are in %$samples.  Each is a hash of its notes, and
#   name       how the results name it
#   sql        a statement; or
#   path       a path, with "body" if it is a POST, and with "next_page" if the page after it is the one to time
sub reads {
    my ($samples) = @_;
    my @reads;
    for my $section (_sections()) {
        for my $line ($section->{kind} eq 'view' ? '?' : (), @{ $section->{lines} }) {
            my ($text, %notes) = _with_notes($line);
            my $filled = _with_samples($text, $samples);
            my $label  = $section->{kind} eq 'route' || $text =~ /^SELECT / ? $text : "$section->{name} $text" =~ s/ [?]$//r;
            my @of_line = _reads_of_line($section, $filled);
            push @of_line, { %{ $of_line[-1] }, via => 'HTTP, next page', next_page => 1, empty => 1 } if $text eq '?';
            push @reads, map { +{ %{ $section->{notes} }, %notes, %{$_}, name => "$label ($_->{via})" } } @of_line;
        }
    }
    return @reads;
}

# Returns the entries of test/interface.txt that need reads in reads.txt and have none.  @writers are the names of the
# VOLATILE functions.  The routes of views and functions are timed with those, and the mcp_* functions read no table.
sub unlisted_entries {
    my @writers = @_;
    my %done    = map { ("function $_" => 1) } @writers;
    for my $section (_sections()) {
        $done{"$section->{kind} $section->{name}"} = $section->{kind} eq 'view' || @{ $section->{lines} } || $section->{notes}{'not a read'};
    }
    my @entries = map { m{^(view \S+|function catalog_\w+|tool \S+|route GET (?!/api/v1/views/)\S+)} } _lines_of('test/interface.txt');
    return grep { !$done{$_}++ } @entries;
}

1;
