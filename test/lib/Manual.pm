package Manual;

# Lists the pages of the manual, and extracts their code blocks, links and headings for the tests.

use strict;
use warnings;

use Exporter                qw(import);
use PostgreSQL::Test::Utils qw(slurp_file);

our @EXPORT_OK = qw(anchors blocks links pages prose);

my $FENCED = qr/^ *```(\w*)[^\n]*\n(.*?)^ *```$/ms;

sub pages { return 'README.md', glob 'docs/*.md' }

# Returns a page's fenced code blocks in one language, in order.  Each is a hash of its text and its line number.
sub blocks {
    my ($page, $language) = @_;
    my $markdown = slurp_file($page);
    my @blocks;
    while ($markdown =~ /$FENCED/g) {
        push @blocks, { text => $2, line => 1 + substr($markdown, 0, $-[0]) =~ tr/\n// } if lc $1 eq $language;
    }
    return @blocks;
}

# Returns a page's text without its fenced code blocks.
sub prose {
    my ($page) = @_;
    return slurp_file($page) =~ s/$FENCED//gr;
}

# Returns the targets of a page's links and images, without those that lead outside the project.
sub links {
    my ($page) = @_;
    return grep { !/^\w+:/ } (prose($page) =~ s/`[^`\n]*`//gr) =~ /\]\(([^)]*)\)/g;
}

# Returns the anchors that GitHub generates for a page's headings.
sub anchors {
    my ($page) = @_;
    my %seen;
    return map { $seen{$_}++ ? "$_-" . ($seen{$_} - 1) : $_ } map { lc(s/[^\w -]//gr) =~ tr/ /-/r } prose($page) =~ /^#+ +(.*)/mg;
}

1;
