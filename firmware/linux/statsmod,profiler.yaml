# SPDX-License-Identifier: GPL-2.0-only OR MIT
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/statsmod,profiler.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: The CPU's side of the statsmod profiler

maintainers:
  - The statsmod project

description:
  A register that tells the profiler which context runs, and 64-bit counters
  that belong to the CPU. There is no interrupt. soc.dts has an example.

properties:
  compatible:
    const: statsmod,profiler

  reg:
    items:
      - description: CONTEXT, and then COUNTERS
      - description: The counters, 32 bytes each
      - description: The markers, 4 bytes each

  reg-names:
    items:
      - const: context
      - const: pool
      - const: markers

  statsmod,context-bits:
    description: The width of a context in this design.
    $ref: /schemas/types.yaml#/definitions/uint32
    minimum: 18
    maximum: 32

  statsmod,event-names:
    description: The design's events, in the order of their numbers.
    $ref: /schemas/types.yaml#/definitions/string-array
    minItems: 1
    maxItems: 256

required:
  - compatible
  - reg
  - reg-names
  - statsmod,context-bits
  - statsmod,event-names

additionalProperties: false
