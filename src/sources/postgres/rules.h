/*
 * rules.h
 *		Reading the rules of PostgreSQL's tables and views, which CREATE RULE makes.
 *
 * They become the key "rules" of a relation's structure: [{"name", "definition"}, ...].
 */
#ifndef CATALOG_PG_RULES_H
#define CATALOG_PG_RULES_H

#include "sources/postgres/session.h"

typedef struct PgRules PgRules;

/* Read the rules of all relations into the current memory context. */
extern PgRules *pg_rules_read(PgSession *session, const char *lock_timeout);

/* Add a relation's rules to its structure, or mark that as unknown if they could not be read. */
extern void pg_rules_add(PgRules *rules, int64 relation_oid, SourceDataset *dataset);

#endif
