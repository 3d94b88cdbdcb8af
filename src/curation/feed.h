/*
 * feed.h
 *		Announcing a changeset to listeners and in the change feed, when it commits.
 */
#ifndef CATALOG_FEED_H
#define CATALOG_FEED_H

/* Arrange for the NOTIFY and the feed's row.  A rollback of the transaction cancels both. */
extern void feed_announce(int64 changeset, int change_count);

#endif
