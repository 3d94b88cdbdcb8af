/*
 * parcel.h
 *		Carrying one request to an executor, and its response back.
 */
#ifndef CATALOG_PARCEL_H
#define CATALOG_PARCEL_H

#include "storage/shm_mq.h"

#include "server/message.h"

typedef struct Parcel
{
	dsm_segment *segment;
	shm_mq_handle *out;
	shm_mq_handle *in;
} Parcel;

/* False if there is no segment to be had, or if its maker has gone. */
extern bool parcel_create(Parcel *parcel);
extern bool parcel_attach(Parcel *parcel, dsm_handle handle);
extern void parcel_close(Parcel *parcel);

extern bytea *parcel_pack_request(const Request *request);
extern bytea *parcel_pack_response(const Response *response, bool charged);

/* Without "wait", call again with the same arguments after SHM_MQ_WOULD_BLOCK. */
extern shm_mq_result parcel_send(Parcel *parcel, const bytea *packed, bool wait);

/* What is received is a copy, in the current memory context.  Only the first waits. */
extern shm_mq_result parcel_receive_request(Parcel *parcel, Request *request);
extern shm_mq_result parcel_receive_response(Parcel *parcel, Response *response, bool *charged);

#endif
