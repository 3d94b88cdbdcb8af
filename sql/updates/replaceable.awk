# Prints the statements of the install script that an update repeats: routines, views and comments.
# A statement begins at the first column of a line with one of the words below.

/^(CREATE|ALTER|COMMENT ON|DO|GRANT|REVOKE|SET LOCAL|\\echo) / {
    is_wanted = sub(/^CREATE FUNCTION /, "CREATE OR REPLACE FUNCTION ") ||
                sub(/^CREATE PROCEDURE /, "CREATE OR REPLACE PROCEDURE ") ||
                sub(/^CREATE VIEW /, "CREATE OR REPLACE VIEW ") ||
                /^COMMENT ON /
}

is_wanted && !/^--/
