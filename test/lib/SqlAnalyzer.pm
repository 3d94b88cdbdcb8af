# Runs the SQL parser without a server, through build/analyze-sql.
package SqlAnalyzer;

use strict;
use warnings;

use Exporter qw(import);
use IPC::Run qw(run timeout);
use JSON::PP;
use Test::More;

our @EXPORT_OK = qw(analyze check_examples known_tables read_lines summary);

my $json = JSON::PP->new->utf8->canonical;

binmode Test::More->builder->$_, ':encoding(UTF-8)' for qw(output failure_output);

# Returns the lines of a file in test/readers/sql, as bytes.
sub read_lines {
    my ($name) = @_;
    open my $file, '<:raw', "test/readers/sql/$name" or die "$name: $!";
    my @lines = <$file>;
    close $file;
    return @lines;
}

# Returns the tables that the examples and Trino's recorded answers refer to.
sub known_tables {
    return $json->decode(join '', read_lines('trino-tables.json'));
}

# Returns the parser's answer for each statement.  The time limit catches quadratic behaviour.
sub analyze {
    my ($tables, @statements) = @_;
    my $input = $json->encode({ tables => $tables, statements => \@statements });
    run [ 'build/analyze-sql' ], \$input, \my $out, \my $error, timeout(120);
    die "the parser crashed: $error" if $?;
    return map { $json->decode($_) } split /\n/, $out;
}

# Returns an answer as one line of text.  A table is shown by the last part of its name.  An output
# is shown as "name=source" if it is a copy, and as "name:sources" otherwise.
sub summary {
    my ($answer) = @_;
    return $answer->{error} if $answer->{error};

    my $columns = sub { join ' ', map { "$_->[-2].$_->[-1]" } @{ $_[0] } };
    my $tables = sub { join ' ', map { $_->[-1] } @{ $_[0] } };
    my @outputs = map { $_->{name} . ($_->{is_copy} ? '=' : ':') . $columns->($_->{sources}) }
      @{ $answer->{outputs} };
    my @parts = (
        [ kind => $answer->{kind} eq 'query' ? '' : $answer->{kind} ],
        [ writes => $tables->([ $answer->{writes} // (), @{ $answer->{other_writes} } ]) ],
        [ reads => $tables->($answer->{reads}) ],
        [ gives => join ', ', @outputs ],
        [ indirect => $columns->($answer->{indirect}) ],
        [ unresolved => join ', ', @{ $answer->{unresolved} } ],
        [ uncertain => $tables->($answer->{uncertain}) ]);
    return join('; ', map { "@$_" } grep { $_->[1] ne '' } @parts) || 'nothing';
}

# The same for a body: its statements, its result, and what was not analyzed, with bars between them.
sub body_summary {
    my ($answer) = @_;
    return summary($answer) if !$answer->{statements};

    my @parts = map { summary($_) } @{ $answer->{statements} };
    push @parts, 'returns ' . summary($answer) if @{ $answer->{outputs} };
    push @parts, 'dynamic' . ($answer->{computes_names} ? ', with computed names' : '')
      if $answer->{has_dynamic_sql};
    push @parts, 'unread ' . join ', ', @{ $answer->{unread} } if @{ $answer->{unread} };
    return join(' | ', @parts) =~ s/\s+/ /gr =~ s/ $//r || 'nothing';
}

# Tests each example in a file.  An example is a paragraph with a statement, and then "=> " and the
# expected summary.  Lines that start with "#" are comments.  A first line such as
# -- {"name": "f"} adds to the options.
sub check_examples {
    my ($name, $dialect, %options) = @_;
    my $text = join '', grep { !/^#/ } read_lines($name);
    utf8::decode($text);
    my @examples = map { [ split /\n=> /, s/\A\n+//r ] } grep { /\S/ } split /\n{2,}|\n\z/, $text;
    my %session = (dialect => $dialect, catalog => 'hive', schema => 'sales', %options);
    my @answers = analyze(known_tables(),
        map { +{ sql => $_->[0], %session, $_->[0] =~ /\A-- (\{.*)/ ? %{ $json->decode($1) } : () } }
          @examples);
    is body_summary(shift @answers), $_->[1] =~ s/\s+/ /gr, $_->[0] =~ s/\s+/ /gr for @examples;
    return;
}

1;
