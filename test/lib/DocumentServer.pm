package DocumentServer;

# Starts the mock servers in test/node for api and graphql connections, and has helpers for their
# documents.  A server stops when its object is destroyed.

use strict;
use warnings;

use parent 'NodeServer';

use Carp     qw(croak);
use Compress::Zlib qw(compress);
use Encode   qw(decode encode);
use Exporter qw(import);
use File::Temp;
use IO::Compress::Gzip qw(gzip);
use IPC::Run           qw(run);
use JSON::PP;

our @EXPORT_OK = qw(graphql_js gzipped read_bytes read_text saved_forms);

my $json = JSON::PP->new->utf8->canonical;

sub read_bytes {
    my ($path) = @_;
    open my $file, '<:raw', $path or croak "$path: $!";
    my $bytes = do { local $/ = undef; <$file> };
    close $file or croak "$path: $!";
    return $bytes;
}

sub read_text {
    my ($path) = @_;
    return decode('UTF-8', read_bytes($path));
}

sub gzipped {
    my ($bytes) = @_;
    gzip(\$bytes, \my $packed) or croak 'gzip failed';
    return $packed;
}

# The same text in several encodings and compressions, each as [title, bytes, HTTP headers].
sub saved_forms {
    my ($text) = @_;
    my $bytes = encode('UTF-8', $text);
    return (
        [ 'text/html',            $bytes, { 'content-type' => 'text/html; charset=iso-8859-1' } ],
        [ 'a binary type',        $bytes, { 'content-type' => 'application/octet-stream' } ],
        [ 'Content-Encoding',     gzipped($bytes), { 'content-encoding' => 'gzip' } ],
        [ 'deflate',              compress($bytes), { 'content-encoding' => 'deflate' } ],
        [ 'a .gz file',           gzipped($bytes), { 'content-type'     => 'application/gzip' } ],
        [ 'a .gz file, encoded',  gzipped(gzipped($bytes)), { 'content-encoding' => 'gzip' } ],
        [ 'a BOM',                "\xEF\xBB\xBF$bytes",                          {} ],
        [ 'UTF-16',               encode('UTF-16LE', "\x{FEFF}$text"),          {} ],
        [ 'UTF-16 in a .gz file', gzipped(encode('UTF-16BE', "\x{FEFF}$text")), {} ]);
}

# Asks graphql-js one question (see graphql-reference.mjs) about each SDL text, and returns its answers.
sub graphql_js {
    my ($ask, @texts) = @_;
    my $questions = join '', map { $json->encode({ ask => $ask, sdl => $_ }) . "\n" } @texts;
    run([qw(node test/node/graphql-reference.mjs)], \$questions, \my $answers) or croak 'graphql-reference.mjs failed';
    return map { $json->decode($_) } split /\n/, $answers;
}

sub _start {
    my ($class, $folder, @command) = @_;
    my $self = $class->start(@command);
    $self->{folder} = $folder;
    return $self;
}

# Starts a server of static files, which serve() adds.
sub files {
    my ($class) = @_;
    my $folder = File::Temp->newdir;
    return $class->_start($folder, 'document-server.mjs', "$folder");
}

# Starts a GraphQL endpoint for this SDL.  If a token is given, the endpoint requires it.
sub graphql {
    my ($class, $sdl, @token) = @_;
    my $folder = File::Temp->newdir;
    my $self   = $class->_start($folder, 'graphql-server.mjs', "$folder/schema", @token);
    $self->set_schema($sdl);
    return $self;
}

sub _write {
    my ($self, $name, $bytes) = @_;
    open my $file, '>:raw', "$self->{folder}/$name" or croak "$name: $!";
    print {$file} $bytes;
    close $file or croak "$name: $!";
    return;
}

sub set_schema {
    my ($self, $sdl) = @_;
    return $self->_write('schema', encode('UTF-8', $sdl));
}

sub url {
    my ($self, $name) = @_;
    return $self->SUPER::url . "/$name";
}

# Publishes a file and returns its URL.  %how sets the status, headers or a fault; see document-server.mjs.
sub serve {
    my ($self, $name, $bytes, %how) = @_;
    $self->_write($name,       $bytes);
    $self->_write("$name.how", $json->encode(\%how));
    return $self->url($name);
}

sub redirect {
    my ($self, $name, $target) = @_;
    return $self->serve($name, '', status => 302, headers => { location => $target });
}

# The requests received since the last call.  Each has method, url and headers (name => list of values).
sub requests {
    my ($self) = @_;
    my $log = "$self->{folder}/requests.jsonl";
    return if !-e $log;
    my @requests = map { $json->decode($_) } split /\n/, read_bytes($log);
    unlink $log or croak "$log: $!";
    return @requests;
}

1;
