// A `techmap` rule. ABC has no cover mode, so it is asked to refute that the condition never holds.
module \$cover (input A, input EN);
  \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
