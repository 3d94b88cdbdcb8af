/*
 * tokenless.h
 *		The routes that read the database without a token: /readyz and /openapi.json.
 */
#ifndef CATALOG_TOKENLESS_H
#define CATALOG_TOKENLESS_H

#include "server/message.h"

extern Response answer_readiness(void);
extern Response answer_openapi(void);

#endif
