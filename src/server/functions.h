/*
 * functions.h
 *		Calling the extension's SQL functions by name, with JSON arguments.
 *
 * Each function needs a certain RequestQueue (see message.h). A call from a request that is running
 * in an earlier, quicker queue raises an error, and the request is run again in the right one.
 */
#ifndef CATALOG_FUNCTIONS_H
#define CATALOG_FUNCTIONS_H

#include "utils/jsonb.h"

#include "server/message.h"

typedef struct HttpFunction HttpFunction;

/*
 * Call this at the start of each request's transaction, before it takes the token's role. It
 * reloads the list of functions if need be, which frees the functions looked up before.
 */
extern void functions_begin(RequestQueue queue);

/*
 * Return the slowest queue (the latest in RequestQueue) that a call in this transaction
 * required.
 */
extern RequestQueue functions_needed_queue(void);

/* Did a call fail because it requires a later queue?  Then the request must run again there. */
extern bool functions_need_later_queue(void);

/*
 * Raise an error if the request is running in an earlier queue than "queue". On a standby, also
 * raise one if "queue" is QUEUE_WRITE or later. function_call calls this itself.
 */
extern void functions_require_queue(RequestQueue queue);

/* Return a counter that grows whenever the extension's functions may have changed. */
extern uint64 functions_generation(void);

/* Look up a function of the schema catalog_http, which must exist. */
extern HttpFunction *function_named(const char *name);

/* Look up a public function by its name without "catalog_". Raise a 404 if none is served. */
extern HttpFunction *function_public(const char *name);

extern RequestQueue function_queue(const HttpFunction *function);

/* Does the function have an argument of this name? */
extern bool function_takes(const HttpFunction *function, const char *argument);

/*
 * Call a function with an object of named arguments, and return its result as JSON. A set of
 * rows becomes an array of objects, and an SQL NULL becomes NULL.
 */
extern Jsonb *function_call(HttpFunction *function, Jsonb *arguments);

/* Is it a public function that only reads, and returns a set? Call it with function_read_rows. */
extern bool function_reads_rows(const HttpFunction *function);

/*
 * Call such a function, and pass each row to "receive" as JSON. The row, and what "receive"
 * allocates in the current memory context, are freed after that call.
 */
typedef void (*RowReceiver)(void *argument, Jsonb *row);
extern void function_read_rows(HttpFunction *function, Jsonb *arguments, RowReceiver receive,
							   void *argument);

#endif
