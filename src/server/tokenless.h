/*
 * tokenless.h
 *		The routes that read the database without a token: /readyz and /openapi.json.
 */
#ifndef CATALOG_TOKENLESS_H
#define CATALOG_TOKENLESS_H

#include "server/message.h"

extern ServerResponse answer_readiness(void);
extern ServerResponse answer_openapi(void);

#endif
