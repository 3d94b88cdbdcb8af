# Serving the portal's static files.  The server runs from a copy of its installation, into which the test
# writes a small portal of its own.

use strict;
use warnings;

use CatalogServer;
use File::Basename qw(basename dirname);
use File::Path     qw(make_path);
use IO::Compress::Gzip qw(gzip);
use PostgreSQL::Test::Utils qw(append_to_file run_command system_or_bail);
use Test::More;

my ($bin, $lib, $share) = split /\n/, (run_command([qw(pg_config --bindir --pkglibdir --sharedir)]))[0];
my $copy = File::Spec->rel2abs(PostgreSQL::Test::Utils::tempdir());
make_path("$copy$bin", dirname("$copy$lib"), "$copy$share/extension");
system_or_bail('cp', glob("$bin/postgres*"), "$bin/pg_ctl", "$bin/pg_config", "$copy$bin");
symlink $_, "$copy$_" for $lib, grep { basename($_) ne 'catalog_web' } glob "$share/* $share/extension/*";
local $ENV{PATH} = "$copy$bin:$ENV{PATH}";
plan skip_all => 'this installation cannot be moved' if (run_command([ "$copy$bin/pg_config", '--sharedir' ]))[0] eq $share;

my $node = CatalogServer->launch('files', conf => 'catalog.worker = off');
sub get { my ($path, %headers) = @_; return $node->request(undef, GET => $path, undef, \%headers) }

like(get('/')->{content}, qr/portal was not built/, 'without the folder, / says so');

my $web = "$copy$share/extension/catalog_web";
make_path("$web/assets/folder");
gzip(\'let a;', \my $packed);
append_to_file("$web/index.html",         '<!doctype html>');
append_to_file("$web/assets/a-1f.js",     'let a;');
append_to_file("$web/assets/a-1f.js.gz",  $packed);
append_to_file("$web/assets/.hidden.txt", 'hidden');

for my $path ('/', '/index.html', '/datasets/a.b%2Fc?tab=lineage', '/apis') {
    my $page = get($path, 'accept-encoding' => 'gzip');
    is("$page->{content} @{$page->{headers}}{qw(content-type cache-control x-content-type-options)}",
        '<!doctype html> text/html; charset=utf-8 no-cache nosniff', "$path is the page");
}
like(get('/')->{headers}{'content-security-policy'}, qr/^default-src 'self';.*frame-ancestors 'none'$/, 'under a strict policy');

my $asset = get('/assets/a-1f.js');
is("$asset->{content} $asset->{headers}{'content-type'}", 'let a; text/javascript; charset=utf-8', 'an asset');
like($asset->{headers}{'cache-control'}, qr/immutable/, 'is immutable');
$asset = get('/assets/a-1f.js', 'accept-encoding' => 'br, GZip;q=0.5');
is("$asset->{content} @{$asset->{headers}}{qw(content-encoding vary)}", "$packed gzip Accept-Encoding", 'and compressed when accepted');
is(get('/assets/a-1f.js', 'accept-encoding' => 'gzip;q=0.0')->{content}, 'let a;', 'but not when refused');
is($node->request(undef, HEAD => '/assets/a-1f.js')->{headers}{'content-length'}, 6, 'HEAD');

is(get($_)->{status}, 404, "$_ is no file")
  for qw(/assets /assets/gone.js /assets/folder /assets/.hidden.txt /assets/../index.html /assets/..%2Findex.html
  /assets/%2e%2e /api/v1/x /v1/x /mcp/x /.well-known/oauth-protected-resource);
is($node->request(undef, POST => '/', '{}')->{status}, 404, 'only GET gets the page');

is(get($_)->{status}, 400, "$_ is not percent-encoded UTF-8") for qw(/a%zz /a%4 /a% /a%00b /a%ff /?a=%4 /?%00=b);
is(get('/assets/a%2D1f%2ejs')->{content}, 'let a;', 'escapes are decoded, in either letter case');
is(get('/assets/a%252D1f.js')->{status},  404,      'but only once');

$node->verify_and_stop;
done_testing();
