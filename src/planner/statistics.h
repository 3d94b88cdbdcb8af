/*
 * statistics.h
 *		Planning without the statistics that were taken while one of our tables was nearly empty.
 */
#ifndef CATALOG_STATISTICS_H
#define CATALOG_STATISTICS_H

/* Install the planner's hooks.  They affect only the tables of catalog_store. */
extern void statistics_install(void);

#endif
