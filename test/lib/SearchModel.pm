package SearchModel;

# A naive search with no index, with which test/t/search_model.t compares catalog_search.  It handles only
# the words that the test uses: those in lower case whose plural ends in "s".

use strict;
use warnings;

use List::Util qw(all any min sum0);

my %WEIGHT = (path => 1, comment => 1, description => 1.5, tags => 2, term => 2, columns => 1.5);

sub _words {
    my @texts = @_;
    return map { /[a-z]+|[0-9]+/g } grep { defined } @texts;
}

sub _stem {
    my ($word) = @_;
    return $word =~ s/s\z//r;
}

sub _fields {
    my ($dataset, $synonym) = @_;
    return {
        name    => [ _words($dataset->{name}) ],
        path    => [ _words('lake', 'db', $dataset->{schema}) ],
        columns => [ _words(@{ $dataset->{columns} }) ],
        tags    => [ _words(keys %{ $dataset->{tags} }) ],
        term    => [ $dataset->{has_term} ? ('metric', $synonym) : () ],
        map { $_ => [ _words($dataset->{$_}) ] } qw(comment description),
    };
}

sub _body_length {
    my ($fields) = @_;
    return sum0 map { scalar @{ $fields->{$_} } } keys %WEIGHT;
}

sub _count {
    my ($words, $stem) = @_;
    return scalar grep { _stem($_) eq $stem } @$words;
}

# Whether the stem occurs inside any of the words.
sub _contains {
    my ($words, $stem) = @_;
    return length $stem >= 4 && any { length() >= length($stem) + 2 && index($_, $stem) >= 0 } @$words;
}

sub _saturated {
    my ($frequency, $relative_length) = @_;
    return $frequency / ($frequency + 1.2 * (0.25 + 0.75 * $relative_length));
}

sub _word_score {
    my ($fields, $stem, $average) = @_;
    my $in_body = min 31.5, sum0 map { $WEIGHT{$_} * _count($fields->{$_}, $stem) } keys %WEIGHT;
    my $score   = 0.3 * _saturated($in_body, _body_length($fields) / $average->{body});
    $score += 0.7 * _saturated(3, @{ $fields->{name} } / $average->{name}) if _count($fields->{name}, $stem);
    return $score || (_contains($fields->{name}, $stem) ? 0.03 : _contains($fields->{columns}, $stem) ? 0.015 : 0);
}

# Returns the text factor, by name, of each dataset that has all the query's words.  Pass only the datasets that
# are visible and searched.  The definitions, each [name, other words], count only towards BM25's statistics.
sub text_factors {
    my ($datasets, $definitions, $synonym, $query) = @_;
    my @entries = map { _fields($_, $synonym) } @$datasets;
    push @entries, map { +{ (map { $_ => [] } keys %WEIGHT), name => [ $_->[0] ], term => [ @$_[ 1 .. $#$_ ] ] } } @$definitions;
    my %average = (name => sum0(map { scalar @{ $_->{name} } } @entries) / @entries, body => sum0(map { _body_length($_) } @entries) / @entries);

    my (@scores, @weights);
    for my $stem (map { _stem($_) } _words($query)) {
        push @scores, [ map { _word_score($_, $stem, \%average) } @entries ];
        my $frequency = grep { $_ > 0 } @{ $scores[-1] };
        push @weights, log(1 + (@entries - $frequency + 0.5) / ($frequency + 0.5));
    }

    my %factors;
    for my $at (0 .. $#$datasets) {
        next if !all { $_->[$at] > 0 } @scores;
        $factors{ $datasets->[$at]{name} } = sum0(map { $weights[$_] * $scores[$_][$at] } 0 .. $#scores) / sum0(@weights);
    }
    return \%factors;
}

1;
