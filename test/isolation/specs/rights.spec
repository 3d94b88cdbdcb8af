# A change of rights applies from the next statement of every open session, and not before it commits.

setup
{
    CREATE ROLE regress_team;
    CREATE ROLE regress_ann IN ROLE regress_team;
    DO $$
    BEGIN
        PERFORM catalog_add_connection('lake', 'registered', jsonb_build_object('governed', true));
        PERFORM catalog_register('lake', jsonb_build_object('path', ARRAY['db', name])) FROM unnest(ARRAY['t', 'u']) AS name;
        PERFORM catalog_set_persona('all', ARRAY['regress_ann'], ARRAY['*']);
        PERFORM catalog_grant('mcp:dataset:(registered,lake,db.t)', 'regress_team', 'manage');
    END
    $$;
}

teardown
{
    DO $$
    BEGIN
        ASSERT NOT EXISTS (SELECT FROM catalog_verify());
        PERFORM catalog_drop_persona('all'), catalog_drop_connection('lake'), catalog_purge('lake');
    END
    $$;
    DROP ROLE regress_ann, regress_team;
}

session ann
setup { SET ROLE regress_ann; }
step read_committed { BEGIN; }
step repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step look { SELECT ARRAY(SELECT name FROM catalog.datasets ORDER BY 1) AS seen,
                   catalog_fetch('mcp:dataset:(registered,lake,db.t)') ->> 'name' AS fetched; }
step keep { SELECT catalog_grant('mcp:dataset:(registered,lake,db.t)', 'regress_ann', 'manage') -> 'changed' AS changed; }
step done { COMMIT; }
teardown { RESET ROLE; }

session admin
step begin { BEGIN; }
step begin_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM catalog.grants; }
step revoke { SELECT catalog_revoke('mcp:dataset:(registered,lake,db.t)', 'regress_team') -> 'changed' AS changed; }
step revoke_ann { SELECT catalog_revoke('mcp:dataset:(registered,lake,db.t)', 'regress_ann') -> 'changed' AS changed; }
step grant { SELECT catalog_grant('mcp:space:(registered,lake,db)', 'regress_ann', 'read') -> 'changed' AS changed; }
step expel { REVOKE regress_team FROM regress_ann; }
step lock_enrichment { LOCK catalog_store.lineage_node; }
step commit { COMMIT; }
step rollback { ROLLBACK; }

session impatient
step lock_timeout { SET lock_timeout = '50ms'; }
step statement_timeout { SET lock_timeout = 0; SET statement_timeout = '300ms'; }
step fetch { SELECT left(catalog_fetch('mcp:dataset:(registered,lake,db.t)') ->> 'enrichment_error', 55) AS problem; }
step patience { RESET statement_timeout; }

permutation read_committed look begin revoke look commit look done
permutation repeatable_read look revoke look done
permutation serializable look revoke look done
permutation repeatable_read look expel look done
permutation look begin grant look rollback look grant look

# A manager whose grant is revoked while they wait for the lock on rights cannot use it.
permutation begin revoke keep commit look

# A revoke whose snapshot misses a new grant fails, and does not report that there was no grant.
permutation begin_repeatable keep revoke_ann rollback

# A fetch leaves out its enrichment after a lock timeout, but fails on a statement timeout.
permutation begin lock_enrichment lock_timeout fetch(*) statement_timeout fetch(*) patience rollback
