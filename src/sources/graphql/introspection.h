/*
 * introspection.h
 *		What to ask a live GraphQL endpoint.  graphql_read takes the reply.
 */
#ifndef CATALOG_GRAPHQL_INTROSPECTION_H
#define CATALOG_GRAPHQL_INTROSPECTION_H

/*
 * The JSON body to POST.  The modern request also asks for deprecated arguments
 * and input fields, isRepeatable, specifiedByURL and the schema's description.
 * An older server rejects it, and answers the other.
 */
extern const char *graphql_introspection_request(bool modern);

#endif
