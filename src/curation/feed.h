/*
 * feed.h
 *		Announcing a changeset to listeners and in the change feed, when it commits.
 *
 * The change feed lists all changes to curation in the order of their commits, so that a client
 * can ask for those after the last one that it saw.
 */
#ifndef CATALOG_FEED_H
#define CATALOG_FEED_H

/* Arrange for the NOTIFY and the feed's row.  A rollback of the transaction cancels both. */
extern void feed_announce(int64 changeset, int change_count);

#endif
