// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* /sys/bus/event_source/devices/statsmod, from which perf's tools learn the events and their fields. */
#include <linux/sysfs.h>

#include "profiler.h"

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_FORMAT_ATTR(no_interrupts, "config:8");
PMU_FORMAT_ATTR(one_context, "config:9");
PMU_FORMAT_ATTR(context, "config:32-63");
PMU_FORMAT_ATTR(first, "config1:0-31");
PMU_FORMAT_ATTR(last, "config2:0-31");

static struct attribute *formats[] = {
	&format_attr_event.attr,
	&format_attr_no_interrupts.attr,
	&format_attr_one_context.attr,
	&format_attr_context.attr,
	&format_attr_first.attr,
	&format_attr_last.attr,
	NULL
};

static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static struct attribute_group event_group = { .name = "events" };
static const struct attribute_group *groups[] = { &format_group, &event_group, NULL };

static ssize_t statsmod_show_event(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "event=%llu\n", container_of(attr, struct perf_pmu_events_attr, attr)->id);
}

/* Gives NULL if there is no memory. */
const struct attribute_group ** __init statsmod_describe_pmu(struct device *dev)
{
	struct perf_pmu_events_attr *events = devm_kcalloc(dev, statsmod.events, sizeof(*events), GFP_KERNEL);
	unsigned int i;

	event_group.attrs = devm_kcalloc(dev, statsmod.events + 1, sizeof(*event_group.attrs), GFP_KERNEL);
	if (!events || !event_group.attrs)
		return NULL;

	for (i = 0; i < statsmod.events; i++) {
		struct attribute *file = &events[i].attr.attr;

		sysfs_attr_init(file);
		file->name = statsmod.event_names[i];
		file->mode = 0444;
		events[i].attr.show = statsmod_show_event;
		events[i].id = i;
		event_group.attrs[i] = file;
	}
	return groups;
}
