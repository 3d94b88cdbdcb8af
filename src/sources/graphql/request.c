/*
 * request.c
 *		Builds the introspection query that is sent to a live GraphQL endpoint.
 */
#include "postgres.h"

#include "sources/graphql/introspection.h"

#define WRAPPED(inner) "kind name ofType { " inner " }"

/* A query cannot recurse, so "ofType" is nested by hand.  Seven levels reach T in [[[T!]!]!]!. */
#define SEVEN_WRAPPERS WRAPPED(WRAPPED(WRAPPED(WRAPPED(WRAPPED(WRAPPED(WRAPPED("kind name")))))))

/*
 * The request's JSON body. The arguments are the parts that differ between editions of the
 * GraphQL specification. For example, of_type is the extra fields to ask of each type.
 */
/* clang-format off */
#define REQUEST(of_schema, of_directive, of_type, of_input, with_deprecated, type_ref) \
	"{\"operationName\":\"IntrospectionQuery\",\"query\":\"" \
	"query IntrospectionQuery { __schema { " of_schema \
		"queryType { name } mutationType { name } subscriptionType { name } " \
		"directives { name description locations " of_directive \
			"args" with_deprecated " { ...Input } } " \
		"types { kind name description " of_type \
			"interfaces { name } possibleTypes { name } " \
			"fields(includeDeprecated: true) { name description isDeprecated deprecationReason " \
				"type { ...Ref } args" with_deprecated " { ...Input } } " \
			"enumValues(includeDeprecated: true) { " \
				"name description isDeprecated deprecationReason } " \
			"inputFields" with_deprecated " { ...Input } } } } " \
	"fragment Input on __InputValue { name description defaultValue " of_input \
		"type { ...Ref } } " \
	"fragment Ref on __Type { " type_ref " }\"}"
/* clang-format on */

const char *
graphql_introspection_request(GqlEdition edition)
{
	if (edition == GQL_EDITION_2025)
		return REQUEST("description ", "isRepeatable ", "specifiedByURL isOneOf ",
					   "isDeprecated deprecationReason ", "(includeDeprecated: true)",
					   WRAPPED(WRAPPED(SEVEN_WRAPPERS)));
	if (edition == GQL_EDITION_2021)
		return REQUEST("description ", "isRepeatable ", "specifiedByURL ",
					   "isDeprecated deprecationReason ", "(includeDeprecated: true)",
					   WRAPPED(WRAPPED(SEVEN_WRAPPERS)));
	return REQUEST("", "", "", "", "", SEVEN_WRAPPERS);
}
