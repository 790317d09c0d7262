/* Which shares have the quantity of each line.
 *
 * Rating sums usage into lots, and graduated tiers cut a lot into portions, each for another line.
 * The portions take the lot's usage in order of time. Take a tier that ends at 100 hours, and jobs
 * of 80, 80 and 10 hours that run one after the other. The first line has 80 hours of the first job
 * and 20 of the second, and the next line has the other 60 and the third job.
 *
 * Jobs that run at the same time reach the next tier at the same instant. Within that one
 * millisecond, the shares take their turns in order of name. */
#pragma once

#include "accounts/pricing/rating.h"
#include "invoicing/documents/share.h"

typedef struct LotShares LotShares;

/* Borrows the rating. */
LotShares *lot_shares_new(const Rating *rating);
void lot_shares_free(LotShares *shares);

/* Takes what the rating's observer is told. */
void lot_shares_add(LotShares *shares, guint lot, Share *share, Range span, Wide quantity);

/* Once the rating is finished: a new array of LinePart, in order of line and share. They have no
 * amounts yet. */
GArray *lot_shares_split(LotShares *shares);
