# SPDX-License-Identifier: GPL-2.0-only OR MIT
obj-$(CONFIG_STATSMOD) += statsmod.o
statsmod-y := probe.o context.o pmu.o sysfs.o device.o
