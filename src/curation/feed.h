/*
 * feed.h
 *		Telling listeners and the feed of a changeset, when it commits.
 */
#ifndef CATALOG_FEED_H
#define CATALOG_FEED_H

extern void feed_announce(int64 changeset, int change_count);

#endif
