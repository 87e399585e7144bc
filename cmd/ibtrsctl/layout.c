// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Mainline RTRS and RNBD, and IBTRS and IBNBD, which they were before the merge.
#include "layout.h"

// Early IBTRS takes only a comma between two addresses; later versions take either.
const struct layout layouts[LAYOUT_COUNT] = {
	{ "rtrs", SIDE_CLIENT, "rtrs-client", "rnbd-client", "rnbd", '@' },
	{ "ibtrs", SIDE_CLIENT, "ibtrs-client", "ibnbd-client", "ibnbd", ',' },
	{ "rtrs", SIDE_SERVER, "rtrs-server", "rnbd-server", "rnbd", '@' },
	{ "ibtrs", SIDE_SERVER, "ibtrs-server", "ibnbd-server", "ibnbd", ',' },
};

const char *side_name(enum side side)
{
	return side == SIDE_CLIENT ? "client" : "server";
}
