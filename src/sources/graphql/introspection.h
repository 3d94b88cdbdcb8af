/*
 * introspection.h
 *		What a live endpoint is asked.
 */
#ifndef CATALOG_GRAPHQL_INTROSPECTION_H
#define CATALOG_GRAPHQL_INTROSPECTION_H

/* Editions of the introspection schema, newest first: the order in which to try them. */
typedef enum GqlEdition
{
	GQL_EDITION_2025, /* adds @oneOf */
	GQL_EDITION_2021, /* adds deprecated arguments, @specifiedBy and repeatable directives */
	GQL_EDITION_2018,
} GqlEdition;

/* The JSON body of the request. */
extern const char *graphql_introspection_request(GqlEdition edition);

#endif
