// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Mainline RTRS and RNBD, and IBTRS and IBNBD, which they were before the merge. */
#include "layout.h"

/* Early IBTRS takes only a comma between two addresses; later versions take either. */
const struct layout layouts[LAYOUT_COUNT] = {
	{ "rtrs", "rtrs_client", "rtrs-client", "rnbd-client", "rnbd", SIDE_CLIENT, '@' },
	{ "ibtrs", "ibtrs_client", "ibtrs-client", "ibnbd-client", "ibnbd", SIDE_CLIENT, ',' },
	{ "rtrs", "rtrs_server", "rtrs-server", "rnbd-server", "rnbd", SIDE_SERVER, '@' },
	{ "ibtrs", "ibtrs_server", "ibtrs-server", "ibnbd-server", "ibnbd", SIDE_SERVER, ',' },
};

const char *side_name(enum side side)
{
	return side == SIDE_CLIENT ? "client" : "server";
}
