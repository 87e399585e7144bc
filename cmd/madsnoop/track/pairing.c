// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A table of the requests that wait, and a short one of those just answered. */
#include "pairing.h"

#include <stdlib.h>

#include "cmd/madsnoop/decode/address.h"
#include "cmd/madsnoop/decode/cm.h"

/* A request may be repeated after its reply, if that was lost on the way. */
#define ANSWERED_MAX 1024
#define ANSWERED_FOR_NS (10 * NS_PER_S)
/* No client waits this long: a longer time means that the clock was stepped. */
#define WAIT_MAX_NS (600 * NS_PER_S)

struct pairing {
	struct table waiting, answered;
};

/* What a MAD is to an exchange. For the CM, message is the request that began it. */
struct part {
	bool applies;
	uint16_t message;
	uint64_t id;
};

struct pairing *pairing_open(void)
{
	struct pairing *pairing = xcalloc(1, sizeof(*pairing));

	pairing->waiting = TABLE_OF(struct request, WAITING_MAX);
	pairing->answered = TABLE_OF(struct request, ANSWERED_MAX);
	return pairing;
}

void pairing_close(struct pairing *pairing)
{
	table_clear(&pairing->waiting);
	table_clear(&pairing->answered);
	free(pairing);
}

uint64_t pairing_evicted(const struct pairing *pairing)
{
	return pairing->waiting.evicted;
}

static struct part as_cm_request(const uint8_t *mad)
{
	const uint16_t message = mad_attr_id(mad);

	return (struct part){ message == UMAD_CM_ATTR_REQ || message == UMAD_CM_ATTR_REP ||
				      message == UMAD_CM_ATTR_DREQ || message == UMAD_CM_ATTR_LAP ||
				      message == UMAD_CM_ATTR_SIDR_REQ ||
				      message == UMAD_CM_ATTR_SAP,
			      message, load_be32(mad + CM_DATA_AT + CM_LOCAL_ID_AT) };
}

static struct part as_cm_reply(const uint8_t *mad)
{
	const uint8_t *data = mad + CM_DATA_AT;
	const uint32_t id = load_be32(data + CM_REMOTE_ID_AT);
	const uint8_t rejected = data[CM_MESSAGE_AT] >> 6;

	switch (mad_attr_id(mad)) {
	case UMAD_CM_ATTR_REP:
		return (struct part){ true, UMAD_CM_ATTR_REQ, id };
	case UMAD_CM_ATTR_RTU:
		return (struct part){ true, UMAD_CM_ATTR_REP, id };
	case UMAD_CM_ATTR_REJ:
		return (struct part){ rejected < CM_MESSAGE_OTHER,
				      rejected == CM_MESSAGE_REQ ? UMAD_CM_ATTR_REQ :
								   UMAD_CM_ATTR_REP,
				      id };
	case UMAD_CM_ATTR_DREP:
		return (struct part){ true, UMAD_CM_ATTR_DREQ, id };
	case UMAD_CM_ATTR_APR:
		return (struct part){ true, UMAD_CM_ATTR_LAP, id };
	case UMAD_CM_ATTR_SPR:
		return (struct part){ true, UMAD_CM_ATTR_SAP, id };
	case UMAD_CM_ATTR_SIDR_REP:
		return (struct part){ true, UMAD_CM_ATTR_SIDR_REQ,
				      load_be32(data + CM_LOCAL_ID_AT) };
	default:
		return (struct part){ false };
	}
}

/* IDs are unique only on the host that chose them, so the key has the requester's address too. */
static struct key key_of(const struct mad_event *event, struct part part, enum end requester)
{
	const bool source = requester == END_SOURCE;
	const uint16_t lid = source ? event->slid : event->dlid;
	const uint8_t *gid = source ? event->sgid : event->dgid;
	uint64_t address;

	if (is_host_view(event) && source == (event->direction == MAD_DIRECTION_TX))
		address = 0;
	else if (mad_is_directed(event->mad))
		address = 1; /* the LIDs differ from hop to hop */
	else if (lid && lid != UINT16_MAX)
		address = (uint64_t)lid << 1;
	else
		address = hash_mix(hash_mix(1, load_be64(gid)), load_be64(gid + 8)) | 1;
	return (struct key){ address << 24 | (uint64_t)part.message << 8 | mad_class(event->mad),
			     part.id };
}

static bool is_within(int64_t elapsed_ns, int64_t limit_ns)
{
	return elapsed_ns >= 0 && elapsed_ns <= limit_ns;
}

static void recall(struct sighting *sighting, const struct request *request)
{
	const int64_t waited_ns = sighting->event.time_ns - request->first_ns;

	sighting->waited_ns = is_within(waited_ns, WAIT_MAX_NS) ? waited_ns : NOT_TIMED;
	sighting->asked = *request;
	sighting->has_asked = true;
	sighting->origin = request->origin;
}

static void end_request(struct pairing *pairing, struct sighting *sighting, struct request *request)
{
	recall(sighting, request);
	sighting->ends_request = true;
	table_remove(&pairing->waiting, request);
}

static void add_reply(struct pairing *pairing, struct sighting *sighting, struct key key,
		      bool complete)
{
	struct request *request = table_find(&pairing->waiting, key);

	if (request && complete) {
		end_request(pairing, sighting, request);
		request = table_get(&pairing->answered, key);
		*request = sighting->asked;
		request->number = 0;
		sighting->is_reply = true;
	} else if (request || (request = table_find(&pairing->answered, key))) {
		recall(sighting, request);
	} else {
		sighting->is_reply = complete;
	}
}

static bool repeats(const struct mad_event *event, const struct request *request, int64_t limit_ns)
{
	const uint8_t *mad = event->mad;

	if (!request || request->attr_id != mad_attr_id(mad) ||
	    request->method != mad_method(mad) || request->attr_mod != mad_attr_mod(mad))
		return false;
	/* Whoever watches the sender is told of its retries. */
	if (is_host_view(event) && event->direction == MAD_DIRECTION_TX)
		return event->kind == MAD_EVENT_RETRY;
	return is_within(event->time_ns - request->last_ns, limit_ns);
}

static void add_repeat(struct sighting *sighting, struct request *request)
{
	struct mad_event *event = &sighting->event;

	/* A capture of both ends of a link has each packet twice, once in each direction. */
	if (request->direction == event->direction) {
		request->last_ns = event->time_ns;
		request->retries += request->retries < UINT16_MAX;
		if (event->kind == MAD_EVENT_MAD) {
			event->kind = MAD_EVENT_RETRY;
			event->retries = request->retries;
		}
	}
	if (!sighting->ends_request)
		recall(sighting, request);
}

static void add_request(struct pairing *pairing, struct sighting *sighting, struct key key)
{
	const struct mad_event *event = &sighting->event;
	struct request *request = table_find(&pairing->waiting, key);
	struct request *known = request ? request : table_find(&pairing->answered, key);

	if (repeats(event, known, request ? WAIT_MAX_NS : ANSWERED_FOR_NS)) {
		add_repeat(sighting, known);
		return;
	}
	if (!request)
		request = table_add(&pairing->waiting, key);
	if (mad_is_directed(event->mad))
		sighting->origin = origin_of(event);
	*request = (struct request){
		.first_ns = event->time_ns,
		.last_ns = event->time_ns,
		.origin = sighting->origin,
		.attr_mod = mad_attr_mod(event->mad),
		.number = table_id(request),
		.pid = event->pid,
		.attr_id = mad_attr_id(event->mad),
		.method = mad_method(event->mad),
		.direction = event->direction,
		.has_process = event->known & MAD_HAS_PROCESS,
	};
	memcpy(request->comm, event->comm, sizeof(request->comm));
	sighting->opened = request->number;
}

static void add_outcome(struct pairing *pairing, struct sighting *sighting, struct key key)
{
	struct request *request = table_find(&pairing->waiting, key);

	if (request)
		end_request(pairing, sighting, request);
}

static void add_cm(struct pairing *pairing, struct sighting *sighting)
{
	const struct mad_event *event = &sighting->event;
	const struct part reply = as_cm_reply(event->mad), request = as_cm_request(event->mad);

	if (reply.applies && mad_event_is_packet(event))
		add_reply(pairing, sighting, key_of(event, reply, END_DESTINATION), true);
	if (request.applies)
		(mad_event_is_packet(event) ? add_request : add_outcome)(
			pairing, sighting, key_of(event, request, END_SOURCE));
}

static void add_by_tid(struct pairing *pairing, struct sighting *sighting)
{
	const struct mad_event *event = &sighting->event;
	const uint8_t *mad = event->mad;
	const struct rmpp rmpp = mad_rmpp(mad);
	const bool response = mad_is_response(mad);
	const struct key key = key_of(event, (struct part){ .id = mad_tid(mad) },
				      response ? END_DESTINATION : END_SOURCE);
	const struct request *request;

	if (!mad_event_is_packet(event)) {
		if (!response)
			add_outcome(pairing, sighting, key);
	} else if (rmpp.type == RMPP_STOP || rmpp.type == RMPP_ABORT) {
		add_outcome(pairing, sighting, key);
	} else if (response && rmpp.type != RMPP_ACK) {
		add_reply(pairing, sighting, key, !rmpp.type || rmpp.flags & RMPP_LAST);
	} else if (!rmpp.type || (rmpp.type == RMPP_DATA && rmpp.flags & RMPP_FIRST)) {
		if (mad_method(mad) != UMAD_METHOD_SEND || mad_class(mad) == UMAD_CLASS_BM)
			add_request(pairing, sighting, key);
	} else if ((request = table_find(&pairing->waiting, key)) ||
		   (request = table_find(&pairing->answered, key))) {
		recall(sighting, request);
	}
}

void pairing_add(struct pairing *pairing, struct sighting *sighting)
{
	const uint8_t *mad = sighting->event.mad;

	sighting->opened = 0;
	sighting->has_asked = false;
	sighting->is_reply = false;
	sighting->ends_request = false;
	sighting->waited_ns = NOT_TIMED;
	sighting->origin = 0;
	if (mad_class(mad) == UMAD_CLASS_CM && mad_method(mad) == UMAD_METHOD_SEND)
		add_cm(pairing, sighting);
	else
		add_by_tid(pairing, sighting);
	if (mad_is_directed(mad) && !sighting->has_asked && !sighting->opened)
		sighting->origin = origin_of(&sighting->event);
}
