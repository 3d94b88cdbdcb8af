# Tests that curators who add one tag to different tables neither wait nor fail, and that its count stays right when a
# column is dropped while it is being tagged.  Each "tag" step writes often enough to merge the rows of the count.

setup
{
    CREATE FUNCTION d(n integer) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'lake', ARRAY['t' || n::text]);
    CREATE FUNCTION declare(n integer, name text) RETURNS jsonb LANGUAGE sql RETURN catalog_register('lake', jsonb_build_object(
        'path', mcp_ref_path(d(n)), 'columns', ARRAY[jsonb_build_object('name', name, 'type', 'int')])) -> 'changed';
    CREATE FUNCTION tag(first integer, last integer) RETURNS bigint LANGUAGE sql
    RETURN (SELECT count(catalog_apply(mcp_column(d(n), 'x'), jsonb_build_object('change_type', 'add_tag', 'detail', 'common')))
            FROM generate_series(first, last) n);
    SELECT catalog_add_connection('lake', 'registered');
    SELECT count(declare(n, 'x')) FROM generate_series(1, 180) n;
    SELECT tag(1, 60);
}

teardown
{
    DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM catalog_verify()); END $$;
    SET client_min_messages = warning;
    SET debug_discard_caches = 0;    -- or installing takes minutes
    DROP EXTENSION catalog CASCADE;
    CREATE EXTENSION catalog;
}

session one
setup { BEGIN; }
step tag { SELECT tag(61, 120); }
step commit { COMMIT; }

session two
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM catalog.aspects; }
step tag_too { SELECT tag(121, 180); }
step drop_column { SELECT declare(61, 'y'); }
step commit_too { COMMIT; }
step count { SELECT catalog_fetch('mcp:tag:common') -> 'member_count' AS members; }

permutation tag tag_too drop_column count commit count
permutation snapshot tag commit tag_too count commit_too count
