/*
 * introspection.h
 *		The introspection query that is sent to a live GraphQL endpoint (request.c).
 */
#ifndef CATALOG_GRAPHQL_INTROSPECTION_H
#define CATALOG_GRAPHQL_INTROSPECTION_H

/* Editions of the GraphQL specification, in the order in which to try them: newest first. */
typedef enum GqlEdition
{
	GQL_EDITION_2025, /* adds @oneOf */
	GQL_EDITION_2021, /* adds deprecated arguments, @specifiedBy and repeatable directives */
	GQL_EDITION_2018,
} GqlEdition;

/* Return the JSON body of a request that uses only this edition's introspection fields. */
extern const char *graphql_introspection_request(GqlEdition edition);

#endif
