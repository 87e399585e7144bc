// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds an attribute, and names the nodes in its summary. */
#include "attribute.h"

#include "cmd/madsnoop/track/nodes.h"

const struct attribute *attributes_of(uint8_t class)
{
	switch (class) {
	case UMAD_CLASS_SUBN_LID_ROUTED:
	case UMAD_CLASS_SUBN_DIRECTED_ROUTE:
		return smp_attributes;
	case UMAD_CLASS_SUBN_ADM:
		return sa_attributes;
	case UMAD_CLASS_CM:
		return cm_attributes;
	case UMAD_CLASS_PERF_MGMT:
		return pma_attributes;
	case UMAD_CLASS_CONG_MGMT:
		return congestion_attributes;
	default:
		return NULL;
	}
}

static const struct attribute *search(const struct attribute *attribute, uint16_t id)
{
	for (; attribute && attribute->id; attribute++)
		if (attribute->id == id)
			return attribute;
	return NULL;
}

const struct attribute *attribute_find(uint8_t class, uint16_t id)
{
	const struct attribute *own = search(attributes_of(class), id);

	return own ? own : search(common_attributes, id);
}

static void say_name(struct text *text, const struct subject *subject, uint64_t guid)
{
	const char *name = nodes_name(subject->nodes, guid);

	if (name) {
		text_add(text, " (");
		text_terminal(text, name);
		text_char(text, ')');
	}
}

void say_lid(struct text *text, const char *label, uint16_t lid, const struct subject *subject)
{
	say_uint(text, label, lid);
	say_name(text, subject,
		 nodes_at_lid(subject->nodes, subnet_of(&subject->sighting->event), lid));
}

void say_guid(struct text *text, const char *label, uint64_t guid, const struct subject *subject)
{
	say_hex(text, label, guid, 16);
	say_name(text, subject, nodes_with_port(subject->nodes, guid));
}

void say_gid(struct text *text, const char *label, const uint8_t *gid,
	     const struct subject *subject)
{
	text_add(text, label);
	text_address(text, gid);
	say_name(text, subject, nodes_at_gid(subject->nodes, gid));
}
